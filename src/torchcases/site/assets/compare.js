// Two releases compared. DATA is from script_data.py, which has asked `diff` for every answer.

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

function caseItem({ before, after, ...change }, from, to) {
  const item = element(
    "li",
    {},
    title(change.title, change.url),
    aside(`${version(from)}: ${before.text}`),
    aside(`${version(to)}: ${[after.text, after.outlook].filter(Boolean).join("; ")}`),
    change.remedy && paragraph(change.remedy),
    after.fixFails && paragraph("Beware: the workaround fails there too."),
  );
  item.dataset.case = change.name;
  return item;
}

function variantSection(known, from, to, starts) {
  const byApi = new Map();
  for (const set of known.variants) {
    const [before, after] = [from, to].map((side) => known.histories[set.history][side]);
    if (before && after && before[1] !== starts && after[1] === starts) {
      const lines = set.names.map((name) => `${name}: ${before[0]}, then ${after[0]}`);
      byApi.set(set.api, { ...set, lines: [...(byApi.get(set.api)?.lines ?? []), ...lines] });
    }
  }
  const found = [...byApi.values()].map(({ api, url, lines: [first, ...more] }) => {
    const line = (text) => element("p", { className: "variant" }, code(text));
    const rest = element("summary", {}, `${more.length} more`);
    return element(
      "li",
      {},
      title(api, `${url}#variants`),
      line(first),
      more.length && element("details", {}, rest, more.map(line)),
    );
  });
  const verb = starts ? "start" : "stop";
  return section(`Variants that ${verb} failing`, counted(found.length, "API"), found);
}

function section(heading, size, found) {
  const head = element("h2", {}, `${heading} (${size})`);
  return found.length ? [element("section", {}, head, items(found))] : [];
}

function show() {
  const asked = Object.fromEntries(new FormData(form));
  const [from, to, known] = [position(asked.from), position(asked.to), DATA.devices[asked.device]];
  const compared = caseChanges(known, from, to);
  const command = `torchcases diff ${asked.from} ${asked.to} --device ${asked.device}`;
  const sections = DATA.sections.flatMap(({ heading, direction, silent }) => {
    const own = compared.filter((each) => each.direction === direction && each.silent === silent);
    return section(heading, own.length, own.map((each) => caseItem(each, from, to)));
  });
  document.getElementById("tally").replaceChildren(
    paragraph(`From torch ${version(from)} to ${version(to)} on ${asked.device}: ${tally(compared)}`),
  );
  document.getElementById("changes").replaceChildren(
    ...[...new Set([from, to])].flatMap((side) => unmeasured(known, side)),
    ...known.notes.map((note) => paragraph(note)),
    aside("From the recorded timelines, as by ", code(command), ", which also takes any patch."),
    ...sections,
    ...variantSection(known, from, to, true),
    ...variantSection(known, from, to, false),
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
