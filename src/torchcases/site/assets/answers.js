// Showing the answer for what is in the box. The text goes nowhere but into this page.

const CASES_IN_FULL = 3;
const box = document.getElementById("pasted");

function matchItem({ wording, passage, likeness, score }, place, torch) {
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
    ...caution(likeness).map((text) => paragraph(element("b", {}, "Beware: "), text)),
    paragraph(inWords(known.verdict, torch)),
    paragraph(known.explanation),
  );
  if (fix.length) item.append(element("pre", { className: "diff", tabIndex: 0 }, code(fix)));
  return item;
}

function caution(likeness) {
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

function missingItem({ name, verdict }, torch) {
  return element("li", {}, element("b", {}, name), paragraph(inWords(verdict, torch)));
}

function causeItem(line) {
  return element(
    "li",
    {},
    line.fits && element("b", {}, `${SENTENCES.fits} `),
    [line.text, line.verdict].filter(Boolean).join(" "),
    line.case && [" ", title(`[${line.case.name}]`, line.case.url)],
  );
}

function listItem(heading, text, lines) {
  const causes = element("ul", {}, lines.map(causeItem));
  return element("li", {}, element("b", {}, heading), paragraph(text), causes);
}

const diagnosisItem = ({ error, text, lines, verdict }) => listItem(error.title, `${text} ${verdict}`, lines);

function guessesItem(guesses) {
  const lines = guesses.map(({ wording }) => ({ text: `${wording.case.title}.`, case: wording.case }));
  const warning = `Beware: many mistakes give this line. ${guesses[0].wording.nextStep}`;
  return listItem(SENTENCES.guesses, warning, lines);
}

function summary({ about, missing, diagnosis, inFull, guesses, hints }) {
  const found = [
    [missing ? 1 : 0, "missing name"],
    [diagnosis?.lines.length ?? guesses.length, "possible cause"],
    [inFull.length, "case"],
    [hints.length, "hint"],
  ].filter(([number]) => number);
  if (found.length) return `Found ${found.map((pair) => counted(...pair)).join(" and ")}.`;
  const advice = about.includes("device-side assert")
    ? `Many mistakes end in a device-side assert. ${DATA.afterDeviceAssert}`
    : "If the paste lacks the last line of the traceback, add it. For a symptom, search below.";
  return `No match among ${counted(DATA.searched, "case")}. ${advice}`;
}

function showAnswer() {
  const answer = answerFor(box.value);
  const { torch, missing, diagnosis, inFull, hints, guesses } = answer;
  const found = [
    ...notesOf(answer).map((note) => element("li", {}, note)),
    missing && missingItem(missing, torch),
    diagnosis && diagnosisItem(diagnosis),
    ...inFull.map((match, place) => matchItem(match, place, torch)),
    ...hints.map(hintItem),
    guesses.length && guessesItem(guesses),
  ];
  document.getElementById("answer").replaceChildren(...found.filter(Boolean));
  document.getElementById("found").textContent = box.value.trim() && summary(answer);
}

box.addEventListener("input", showAnswer);
showAnswer();
