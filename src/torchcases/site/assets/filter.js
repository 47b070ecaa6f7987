// The filters and keys of the grid, and of the list of APIs. Without this script all rows show.

const APIS_NAMED = 8;
const form = document.getElementById("filters");
const rows = [...document.querySelectorAll("#grid tbody tr")];
const fields = [...form.elements].filter((field) => field.name);
const links = () => rows.filter((row) => !row.hidden).map((row) => row.querySelector("a"));
// A case has a row for each device, and what they share is on their <tbody>.
const factsOf = new Map(rows.map((row) => [row, { ...row.parentNode.dataset, ...row.dataset }]));
const count = (some) => new Set(some.map((row) => row.dataset.case ?? row)).size;

function passes(facts, { tag, kind, device, surprises, failing }) {
  return (
    (!device || facts.device === device) &&
    (!kind || facts.kind === kind) &&
    (!tag || JSON.parse(facts.tags).includes(tag)) &&
    (!surprises || "surprise" in facts) &&
    (!failing || "failing" in facts)
  );
}

function filter() {
  const wanted = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  const query = parseQuery(wanted.q ?? "");
  const apis = new Set(query.apis.map((api) => api.name));
  const matches = (facts) => (facts.api ? apis.has(facts.api) : caseMatches(facts, query));
  for (const [row, facts] of factsOf) {
    row.hidden = !passes(facts, wanted) || (query.words.length > 0 && !matches(facts));
    if (facts.api) row.querySelector("a").href = apiUrl(facts.api, query);
  }
  const shown = count(rows.filter((row) => !row.hidden));
  document.getElementById("shown").value = `${shown} of ${count(rows)}`;
  document.getElementById("nothing").hidden = shown > 0;
  const search = new URLSearchParams(wanted.q ? { q: wanted.q } : {});
  document.querySelector("[data-keeps-query]").search = search;
  if (form.elements.device) {
    document.getElementById("no-record").hidden = wanted.device !== "cuda";
    showApis(query, search);
  }
  const url = new URL(location.href);
  url.search = new URLSearchParams(wanted);
  history.replaceState(history.state, "", url);
}

function showApis(query, search) {
  const named = query.apis.slice(0, APIS_NAMED).map(({ name, summary }) => {
    const link = element("a", { href: apiUrl(name, query) }, name);
    return element("span", {}, link, ` (${summary})`);
  });
  const all = element("a", { href: `apis.html?${search}` }, `all ${query.apis.length}`);
  const place = document.getElementById("found-apis");
  place.replaceChildren(element("b", {}, "APIs:"), ...named);
  if (query.apis.length > APIS_NAMED) place.append(all);
  place.hidden = !query.apis.length;
}

// Whether the field can hold that text.
function choose(field, text) {
  if (field.type === "search") {
    field.value = text;
    return true;
  }
  if (field.type === "checkbox") {
    field.checked = text === field.value;
    return field.checked || !text;
  }
  const option = [...field.options].find((each) => each.value.toLowerCase() === text.toLowerCase());
  field.value = option?.value ?? "";
  return Boolean(option);
}

function restore() {
  const asked = new URLSearchParams(location.search);
  const chosen = fields.filter((field) => choose(field, asked.get(field.name) ?? ""));
  const ignored = [...asked].filter(([name]) => !chosen.some((field) => field.name === name));
  const notice = document.getElementById("ignored");
  const list = ignored.map((pair) => pair.join("=")).join(" or ");
  notice.textContent = `This page has no filter ${list}, so that was left out.`;
  notice.hidden = !ignored.length;
  filter();
}

function move(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
  const stops = [form.elements.q, ...links()];
  const here = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  let next = step && here >= 0 ? stops[here + step] : null;
  if (event.key === "/" && event.target !== form.elements.q) next = form.elements.q;
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

form.addEventListener("input", () => {
  document.getElementById("ignored").hidden = true;
  filter();
});
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", move);
// On the way back, a browser fills the form in after this script has run.
window.addEventListener("pageshow", filter);
form.hidden = false;
restore();
