// On an API's page, the choice of a release. Without this script all its problems show.

function setUpRelease(form) {
  const select = form.elements.torch;
  const verdict = document.getElementById("verdict");
  const forAll = verdict.textContent;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const hasShown = (selector, root) => all(selector, root).some((each) => !each.hidden);

  function describe({ value, dataset }) {
    if (document.getElementById("absent")?.hidden === false) return `torch ${value} lacks this API.`;
    const problems = all("#problems [data-case], #problems [data-variant]");
    const shown = problems.filter((each) => !each.hidden).length;
    const others = problems.length - shown;
    return [
      `Known problems on torch ${value}: ${shown || "none"}.`,
      others ? `Recorded only for other releases: ${others}.` : "",
      `Variants tried on ${dataset.version}: ${Number(dataset.tried) || "none"}.`,
    ].filter(Boolean).join(" ");
  }

  function show() {
    const release = select.value;
    for (const each of all("#problems [data-on]")) {
      const holds = each.dataset.on.split(" ").includes(release);
      each.hidden = release ? !holds : each.matches(".caveat");
    }
    for (const item of all("#problems .items > li")) item.hidden = !hasShown("li[data-on]", item);
    for (const section of all("#problems section")) section.hidden = !hasShown(".items > li", section);
    verdict.textContent = release ? describe(select.selectedOptions[0]) : forAll;
    const search = new URLSearchParams(release ? { torch: release } : {});
    for (const link of all("#relatives a")) link.search = search;
    history.replaceState(null, "", Object.assign(new URL(location.href), { search }));
  }

  // 2.4.0 goes by its minor, and each problem says if it is in some patches alone.
  const asked = new URLSearchParams(location.search).get("torch") ?? "";
  const names = [...select.options].map((option) => option.value);
  const name = asked === "latest" ? names[1] : (asked.match(/^v?(\d+\.\d+)/)?.[1] ?? asked);
  select.value = names.includes(name) ? name : "";
  show();
  if (!names.includes(name)) verdict.prepend(`Nothing is recorded for torch ${asked}. `);
  form.addEventListener("input", show);
  form.hidden = false;
}

const releaseForm = document.getElementById("release");
if (releaseForm) setUpRelease(releaseForm);
