// Two releases compared. DATA is from script_data.py, which has asked `diff` for every answer.

const REMOVALS_UNFOLDED = 60;
const form = document.getElementById("sides");
const position = (name) => DATA.releases.findIndex((each) => each.name === name);
const version = (side) => DATA.releases[side].version;

function caseChanges(known, from, to) {
  return known.cases
    .map((each) => {
      const [i, j] = [each.stateOn[from], each.stateOn[to]];
      return { ...each, ...each.changes[i][j], before: each.states[i], after: each.states[j] };
    })
    .filter(({ before, after }) => before.known && after.known)
    .filter(({ before, after }) => before.applies || after.applies);
}

function unmeasured(known, side) {
  const left = known.cases.filter((each) => !each.states[each.stateOn[side]].known);
  const text = `${version(side)} was not measured for ${counted(left.length, "case")}`;
  return left.length ? [paragraph(`${text}, which this leaves out.`)] : [];
}

function tally(compared) {
  const number = (direction) => compared.filter((each) => each.direction === direction).length;
  const among = `among ${counted(compared.length, "case")}`;
  if (!compared.some((each) => each.direction)) return `No change ${among}.`;
  const text =
    `${counted(number("gained"), "bug")} gained, ${number("lost")} lost and ` +
    `${counted(number("changed"), "other change")}, ${among}.`;
  const reworded = number("reworded");
  return reworded ? `${text} Left out: ${counted(reworded, "reworded message")}.` : text;
}

function caseItem({ before, after, ...change }, sets, from, to) {
  const item = element(
    "li",
    {},
    title(change.title, change.url),
    aside(`${version(from)}: ${before.text}`),
    aside(`${version(to)}: ${[after.text, after.outlook].filter(Boolean).join("; ")}`),
    change.remedy && paragraph(change.remedy),
    after.fixFails && paragraph("Beware: the workaround fails there too."),
    foldedSets(sets.filter((set) => isOfCase(set, change))),
  );
  item.dataset.case = change.name;
  return item;
}

// The sets of variants that start or stop failing, each with the case of its bug if it has one.
function variantChanges(known, from, to) {
  return known.variants.flatMap((set) => {
    const [before, after] = [from, to].map((side) => known.histories[set.history][side]);
    if (!before || !after || before[1] === after[1]) return [];
    const lines = set.names.map((name) => `${name}: ${before[0]}, then ${after[0]}`);
    const direction = after[1] ? "gained" : "lost";
    return [{ ...set, lines, direction, bug: set.bugs[after[1] ? to : from] }];
  });
}

const variantLine = (text) => element("p", { className: "variant" }, code(text));
const linesOf = (sets) => sets.flatMap((set) => set.lines);
const folded = (label, lines) =>
  lines.length && element("details", {}, element("summary", {}, label), lines.map(variantLine));
const foldedSets = (sets) => folded(counted(linesOf(sets).length, "variant"), linesOf(sets));
const isOfCase = (set, change) => set.bug === change.name && set.direction === change.direction;

function variantSection(known, sets, direction) {
  const own = sets.filter((set) => set.direction === direction);
  const keys = (name, among) => [...new Set(among.map((set) => set[name]))];
  const [withCase, without] = [own.filter((set) => set.bug), own.filter((set) => !set.bug)];
  const bugs = keys("bug", withCase).map((name) => {
    const bug = known.bugs[name];
    const variants = foldedSets(withCase.filter((set) => set.bug === name));
    return element("li", {}, title(bug.title, bug.url), paragraph(bug.remedy), variants);
  });
  const apis = keys("api", without).map((api) => {
    const same = without.filter((set) => set.api === api);
    const [first, ...more] = linesOf(same);
    const head = title(api, `${same[0].url}#variants`);
    return element("li", {}, head, variantLine(first), folded(`${more.length} more`, more));
  });
  const sizes = [bugs.length && counted(bugs.length, "bug"), apis.length && counted(apis.length, "API")];
  const heading = `Variants that ${direction === "gained" ? "start" : "stop"} failing`;
  return section(heading, sizes.filter(Boolean).join(" and "), [...bugs, ...apis]);
}

// What went with its module or its class is not listed.
function removals(from, to) {
  const gone = DATA.removals.filter(({ on }) => on[from] === "h" && on[to] === "l");
  const names = new Set(gone.filter((each) => !each.keyword).map((each) => each.path));
  const owners = (path) => [...path.matchAll(/\./g)].map((dot) => path.slice(0, dot.index));
  return gone.filter((each) => !owners(each.path).some((owner) => names.has(owner)));
}

function removalSection(gone) {
  if (!gone.length) return [];
  const byOwner = Map.groupBy(gone, ({ path }) => path.slice(0, path.lastIndexOf(".")));
  const found = [...byOwner].map(([owner, own]) => {
    const names = own.flatMap(({ path, keyword, instead }, place) => {
      const whole = keyword ? `${path}(${keyword}=)` : path;
      const name = code(whole.slice(owner.length + 1));
      name.dataset.removed = whole;
      return [place ? ", " : " ", name, instead.length ? ` (use ${instead.join(" or ")})` : ""];
    });
    return element("li", {}, element("b", {}, `${owner}:`), names);
  });
  const heading = `Names and parameters that are gone, on every device (${gone.length})`;
  const summary = element("summary", {}, element("h2", {}, heading));
  const isShort = gone.length <= REMOVALS_UNFOLDED;
  return [element("details", { id: "removed", open: isShort }, summary, items(found))];
}

function section(heading, size, found) {
  const head = element("h2", {}, `${heading} (${size})`);
  return found.length ? [element("section", {}, head, items(found))] : [];
}

function show() {
  const asked = Object.fromEntries(new FormData(form));
  const [from, to, known] = [position(asked.from), position(asked.to), DATA.devices[asked.device]];
  const compared = caseChanges(known, from, to);
  const sets = variantChanges(known, from, to);
  const rest = sets.filter((set) => !compared.some((change) => isOfCase(set, change)));
  const gone = to > from ? removals(from, to) : [];
  const command = `torchcases diff ${asked.from} ${asked.to} --device ${asked.device}`;
  const needsNoAction = (each) => each.direction === "lost";
  const ordered = DATA.sections.toSorted((one, other) => needsNoAction(one) - needsNoAction(other));
  const sections = ordered.flatMap(({ heading, direction, silent }) => {
    const own = compared.filter((each) => each.direction === direction && each.silent === silent);
    return section(heading, own.length, own.map((each) => caseItem(each, sets, from, to)));
  });
  document.getElementById("tally").replaceChildren(
    paragraph(`From torch ${version(from)} to ${version(to)} on ${asked.device}: ${tally(compared)}`),
    ...(gone.length ? [paragraph(`Public names and parameters removed: ${gone.length}.`)] : []),
  );
  document.getElementById("changes").replaceChildren(
    ...[...new Set([from, to])].flatMap((side) => unmeasured(known, side)),
    ...known.notes.map((note) => paragraph(note)),
    aside("From the recorded timelines, as by ", code(command), ", which also takes any patch."),
    ...(to < from ? [aside("Only that command lists the names that a downgrade loses.")] : []),
    ...removalSection(gone),
    ...sections,
    ...variantSection(known, rest, "gained"),
    ...variantSection(known, rest, "lost"),
  );
  history.replaceState(null, "", `?${new URLSearchParams(asked)}`);
}

// A link may name a release as 2.4, 2.4.1 or latest. What it names is never swapped in silence.
function restore() {
  const unknown = [];
  for (const [name, text] of new URLSearchParams(location.search)) {
    if (!["from", "to", "device"].includes(name)) continue;
    const options = [...form.elements[name].options];
    const wanted = text === "latest" ? version(DATA.releases.length - 1) : text;
    const option = options.find((each) => [each.value, each.text].includes(wanted));
    if (option) option.selected = true;
    else unknown.push(text);
  }
  if (!unknown.length) return show();
  const text = `Nothing is recorded here for ${unknown.join(" or ")}. Choose from the lists above.`;
  const button = element("button", { type: "button", onclick: show }, "Compare these");
  document.getElementById("tally").replaceChildren(paragraph(text, " ", button));
}

form.addEventListener("input", show);
form.hidden = false;
restore();
