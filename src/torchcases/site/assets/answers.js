// Showing the answer for what is in the box. The text goes nowhere but into this page.

const CASES_IN_FULL = 3;
const box = document.getElementById("pasted");

function matchItem({ wording, passage, likeness, score }, place) {
  const known = wording.case;
  const item = element("li", {}, title(known.title, known.url));
  Object.assign(item.dataset, { case: known.name, score });
  if (place >= CASES_IN_FULL) {
    item.prepend("Less likely: ");
    return item;
  }
  const line = passage.text.split("\n")[likeness.line];
  const yours = passage.type && !likeness.line ? `${passage.type}: ${line}` : line;
  const fix = known.fix.map((text) => {
    const className = { "+": "added", "-": "removed", "@": "quiet" }[text[0]] ?? "";
    return element("span", { className }, `${text}\n`);
  });
  item.append(
    aside("Yours: ", element("samp", {}, yours.slice(0, 300))),
    aside("Known: ", element("samp", {}, wording.known)),
    aside(`Affects ${known.affected}.`),
    ...caution(wording, likeness).map((text) => paragraph(element("b", {}, "Beware: "), text)),
    paragraph(known.explanation),
    element("pre", { className: "diff", tabIndex: 0 }, code(fix)),
  );
  return item;
}

function caution(wording, likeness) {
  if (wording.isWrapper) return [`many mistakes give this line. ${wording.nextStep}`];
  return likeness.sameDtypes < 0.8 ? ["your dtypes are not this case's, so your cause may differ."] : [];
}

function hintItem(hint) {
  const link = (href) => element("a", { href, rel: "nofollow noreferrer" }, href);
  const item = element(
    "li",
    {},
    element("b", {}, hint.title),
    aside("A hint: unmeasured advice, with no script behind it."),
    paragraph(hint.text),
    hint.sources.map((source) => aside("Source: ", link(source))),
  );
  item.dataset.hint = hint.id;
  return item;
}

function summary({ about, matches, hints }) {
  const found = [[matches.length, "case"], [hints.length, "hint"]].filter(([number]) => number);
  if (found.length) return `Found ${found.map((pair) => counted(...pair)).join(" and ")}.`;
  const advice = about.includes("device-side assert")
    ? `Many mistakes end in a device-side assert. ${DATA.afterDeviceAssert}`
    : "If the paste lacks the last line of the traceback, add it. For a symptom, search below.";
  return `No match among ${counted(DATA.searched, "case")}. ${advice}`;
}

function showAnswer() {
  const answer = answerFor(box.value);
  const [cases, hints] = [answer.matches.map(matchItem), answer.hints.map(hintItem)];
  const hintsLead = answer.matches.every((match) => match.wording.isWrapper);
  const found = hintsLead ? [...hints, ...cases] : [...cases, ...hints];
  document.getElementById("answer").replaceChildren(...found);
  document.getElementById("found").textContent = box.value.trim() && summary(answer);
}

box.addEventListener("input", showAnswer);
showAnswer();
