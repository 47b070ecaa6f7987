// The filters and keys of the grid, and of the list of APIs. Without this script all rows show.

function setUpFilters(form) {
  const rows = [...document.querySelectorAll("#grid tbody tr")];
  const fields = [...form.elements].filter((field) => field.name);
  const links = () => rows.filter((row) => !row.hidden).map((row) => row.querySelector("a"));
  // A case has a row for each device, and what they share is on their <tbody>.
  const factsOf = new Map(rows.map((row) => [row, { ...row.parentNode.dataset, ...row.dataset }]));
  const count = (some) => new Set(some.map((row) => row.dataset.case ?? row)).size;

  function passes(facts, { q = "", tag, kind, device, surprises, failing }) {
    return (
      // A row that only says "not run" is noise, until its device is asked for.
      (device ? facts.device === device : !("spare" in facts)) &&
      (!kind || facts.kind === kind) &&
      (!tag || JSON.parse(facts.tags).includes(tag)) &&
      (!surprises || "surprise" in facts) &&
      (!failing || "failing" in facts) &&
      q.toLowerCase().split(/\s+/).every((word) => facts.text.includes(word))
    );
  }

  function filter() {
    const wanted = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    for (const row of rows) row.hidden = !passes(factsOf.get(row), wanted);
    const shown = count(rows.filter((row) => !row.hidden));
    document.getElementById("shown").value = `${shown} of ${count(rows)}`;
    document.getElementById("nothing").hidden = shown > 0;
    const url = new URL(location.href);
    url.search = new URLSearchParams(wanted);
    history.replaceState(null, "", url);
  }

  function restore() {
    const asked = new URLSearchParams(location.search);
    for (const field of fields) {
      if (field.type === "checkbox") field.checked = asked.get(field.name) === field.value;
      else field.value = asked.get(field.name) ?? "";
      if (field.selectedIndex === -1) field.value = "";
    }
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

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", move);
  window.addEventListener("pageshow", restore);
  form.hidden = false;
  restore();
}

const filters = document.getElementById("filters");
if (filters) setUpFilters(filters);
