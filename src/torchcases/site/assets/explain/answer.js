// From a log to the answer for the error that ended it.

const SENTENCES = TABLES.sentences;
const HINTS = DATA.hints.map((hint) => ({ ...hint, pattern: new RegExp(hint.pattern) }));
const CASES = new Map(DATA.cases.map((each) => [each.name, each]));

function answerFor(text) {
  const torch = versionIn(text);
  const { last, earlier } = endingOf(text);
  const unknown = [];
  for (const about of [...last, ...earlier]) {
    const answer = answerOne(about, torch);
    const isEarlier = unknown.length >= last.length;
    if (isEarlier ? tellsACause(answer) : answer.isFound) return { ...answer, isEarlier };
    unknown.push(answer);
  }
  return unknown[0];
}

function tellsACause({ missing, diagnosis, inFull, hints }) {
  return Boolean(missing || diagnosis || inFull.length || hints.some((hint) => !hint.wraps));
}

function answerOne(about, torch) {
  const pasted = readError(about);
  const missing = missingName(pasted);
  const diagnosis = missing ? null : diagnose(pasted, torch);
  const hints = HINTS.filter(
    (hint) => hint.pattern.test(pasted.message) && !(missing && hint.id === "other-release"),
  );
  let found = findMatches(about);
  if (found.every((match) => match.passage.isWarning) && isError(about)) found = [];
  const isKnown = Boolean(missing || diagnosis || hints.length);
  if (diagnosis) found = found.filter((match) => isBesideDiagnosis(match, diagnosis));
  else if (isKnown) found = found.filter((match) => !match.likeness.differing);
  const isACause = (match) => diagnosis && covers(diagnosis, match.wording.case);
  const others = sorted(
    found.filter((match) => !isACause(match) && !isUnlikelyBug(match, found, isKnown)),
    (match) => [stateOn(match.wording.case.verdict, torch) === "works"],
  );
  const inFull = others.filter((match) => !match.wording.isWrapper);
  const guesses = others.filter((match) => match.wording.isWrapper);
  const isFound = isKnown || others.length > 0;
  const { library } = pasted;
  return { about, torch, library, missing, diagnosis, inFull, guesses, hints, isFound };
}

function notesOf({ isEarlier, library, hints }) {
  const notes = isEarlier ? [SENTENCES.earlier] : [];
  const advice = hints.length ? "" : ` ${SENTENCES.library_advice}`;
  return library ? [...notes, filled(SENTENCES.library + advice, library)] : notes;
}

function isBesideDiagnosis({ wording, passage, likeness }, diagnosis) {
  if (wording.isWrapper || passage.isWarning) return false;
  if (diagnosis.error.causes.some((cause) => cause.case === wording.case.name)) {
    return diagnosis.lines.some((line) => line.case === wording.case);
  }
  return !likeness.differing;
}

function isUnlikelyBug(match, matches, isKnown) {
  if (match.wording.case.kind !== "framework-bug" || match.isPointedTo) return false;
  const sharesIt = ({ wording, likeness }) =>
    wording.case.kind === "user-error" && likeness.differing <= match.likeness.differing + K.AS_CLOSE;
  return isKnown || matches.some(sharesIt);
}

// ---- verdicts.py. A verdict is its place in DATA.verdicts, or null.

function stateOn(verdict, torch) {
  if (verdict === null || !torch) return "";
  const rank = ([major, minor, patch = 0]) => (major * 1000 + minor) * 1000 + patch;
  const release = rank(torch.split(".").map(Number));
  return DATA.verdicts[verdict].steps.findLast(([since]) => rank(since) <= release)?.[1] ?? "unknown";
}

function inWords(verdict, torch) {
  if (verdict === null) return "";
  const { history, is_constant: isConstant } = DATA.verdicts[verdict];
  if (!torch || isConstant) return history;
  return `Your torch ${torch} ${TABLES.states[stateOn(verdict, torch)]} ${history}`;
}

// ---- names.py

const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

function missingName(pasted) {
  const groups = (name) => pattern(name).exec(pasted.message)?.slice(1);
  const [name, imported] = [groups("missing_name")?.filter(Boolean), groups("missing_import")];
  if (name) return named([name[0].startsWith("torch") ? name[0] : "torch.Tensor", ...name.slice(1)].join("."));
  if (imported) return named(`${imported[1]}.${imported[0]}`);
  const [ofLoad, keyword] = [groups("missing_load_keyword"), pattern("missing_keyword").exec(pasted.message)];
  if (ofLoad) return missingKeyword(["", "load", ofLoad[0]], "torch.load");
  return keyword ? missingKeyword(keyword.slice(1), around(pasted, keyword)) : null;
}

function named(path) {
  const dot = path.lastIndexOf(".");
  const verdict = own(own(DATA.attributes, path.slice(0, dot)) ?? {}, path.slice(dot + 1));
  return verdict === undefined ? null : { name: path, verdict };
}

function missingKeyword([owner = "", called, keyword], near) {
  const words = owner ? [owner] : near.match(/\w+/g);
  const isMeant = ([path]) => {
    const [parent, last] = path.split(".").slice(-2);
    if (called === "__init__") return words.includes(last);
    const isMethod = /^[A-Z]/.test(parent) && parent !== "Tensor";
    return last === called && (isMethod ? words.includes(parent) : ["", parent].includes(owner));
  };
  const [path, verdict] = Object.entries(own(DATA.keywords, keyword) ?? {}).find(isMeant) ?? [];
  return path ? { name: `${path}(${keyword}=...)`, verdict } : null;
}

// ---- causes.py

const SIZE_TESTS = {
  zero: (smaller) => smaller === 0,
  limit: (smaller, larger) => K.LIMITS.includes(smaller) && larger % smaller !== 0,
  near: (smaller, larger) => smaller > 4 && larger - smaller <= Math.max(2, K.CLOSE * larger),
};

function covers({ error, lines }, known) {
  return error.covers.includes(known.name) || lines.some((line) => line.case === known);
}

function diagnose(pasted, torch) {
  for (const error of DATA.commonErrors) {
    const found = error.patterns.map((each) => new RegExp(each).exec(pasted.message)).find(Boolean);
    if (found && new RegExp(error.needs).test(around(pasted, found))) {
      return diagnosisOf(error, found, pasted, torch);
    }
  }
  return null;
}

function diagnosisOf(error, match, pasted, torch) {
  const fields = { ...match.groups };
  const sizes = [fields.a, fields.b].filter(Boolean).map(elementsOf).sort((a, b) => a - b);
  if (sizes.length) Object.assign(fields, sizeFields(fields.a, ...sizes));
  const [found, refusals] = [[], []];
  for (const cause of error.causes) {
    const bySizes = Boolean(sizes.length && cause.sizes) && SIZE_TESTS[cause.sizes](...sizes);
    const fits = bySizes || Boolean(cause.sign && new RegExp(cause.sign).test(around(pasted, match)));
    if (cause.only && !fits) continue;
    const text = bySizes ? `${filled(cause.because, fields)} ${cause.text}`.trim() : cause.text;
    const known = CASES.get(cause.case);
    if (!known || (known.kind === "framework-bug" && !fits)) {
      found.push({ text, fits });
    } else if (DATA.verdicts[known.verdict]?.is_constant) {
      refusals.push(DATA.verdicts[known.verdict].history);
      found.push({ text, fits, case: known });
    } else {
      found.push({ text, fits, case: known, verdict: inWords(known.verdict, torch) });
    }
  }
  const lines = sorted(found, (line) => [!line.fits]);
  if (error.versions && !pasted.library) lines.push({ text: SENTENCES.versions });
  const sentences = [error.text, ...error.yours.map((each) => filled(each, fields))];
  const verdict = lines.some((line) => line.fits && line.verdict) ? "" : (refusals[0] ?? "");
  return { error, text: sentences.filter(Boolean).join(" "), lines, verdict };
}

function elementsOf(shape) {
  const sizes = (shape.match(/-?\d{1,15}/g) ?? []).filter((size) => size !== "-1");
  return sizes.reduce((product, size) => product * Number(size), 1);
}

function sizeFields(a, smaller, larger) {
  if (larger >= 2 ** 53) return {};
  const fields = { smaller, larger, a_elements: elementsOf(a) };
  if (smaller > 0 && smaller < larger && larger % smaller === 0) fields.ratio = larger / smaller;
  return fields;
}

function filled(template, fields) {
  const isWhole = [...template.matchAll(/\{(\w+)\}/g)].every(([, name]) => fields[name] !== undefined);
  return isWhole ? template.replace(/\{(\w+)\}/g, (_, name) => fields[name]) : "";
}
