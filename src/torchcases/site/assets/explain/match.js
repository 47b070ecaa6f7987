// From a pasted error to the cases that explain it, best first.

const IN_EVERY_TRACEBACK = new Set(splitName(TABLES.lists.in_every_traceback.join(" ")));
const SPREAD = tallyOf(DATA.cases.flatMap((each) => Object.keys(each.names)));
const MESSAGES = DATA.wordings.map(({ text, uses }) => ({
  text,
  words: words(text),
  wordings: uses.map((use) => ({ ...use, text, case: DATA.cases[use.case] })),
}));

function findMatches(text) {
  const [best, guesses] = [new Map(), new Map()];
  for (const passage of passages(text)) {
    const found = [];
    for (const match of inPassage(passage)) {
      if (!match.wording.isWrapper) found.push(match);
      else if (isAllThatIsSaid(match, text)) guesses.set(match.wording.case, match);
    }
    const least = Math.max(...found.map((match) => match.score)) - K.MARGIN;
    for (const match of found) {
      const known = best.get(match.wording.case) ?? match;
      if (match.score >= least && match.score >= known.score) best.set(match.wording.case, match);
    }
  }
  return sorted([...(best.size ? best : guesses).values()], rank);
}

function* inPassage(passage) {
  const [theirs, near] = [words(passage.text), nearness(passage)];
  for (const message of candidates(theirs)) {
    const likeness = compare(message.words, theirs);
    if (!likeness || (likeness.line && !passage.type)) continue;
    for (const wording of message.wordings) {
      const match = weighMatch(wording, passage, likeness, clues(wording.case, message, near));
      if (match) yield match;
    }
  }
}

function weighMatch(wording, passage, found, clue) {
  const rule = wording.isWrapper ? {} : wording.case.rule;
  if (rulesOut(rule, passage)) return null;
  const settled = settles(rule, passage);
  const likeness = settled ? { ...found, differing: 0 } : found;
  if (!settled && !isCloseEnough(wording, likeness, passage)) return null;
  if (!settled && clue < K.CORROBORATED && couldBeAnyones(wording, likeness, passage)) return null;
  let score = scoreOf(likeness) + 0.3 * clue + wording.case.prior;
  const isPointedTo = Boolean(rule.needs) || clue >= K.CORROBORATED;
  if (rule.needs) score += K.RULE_BONUS;
  if (passage.text.includes(wording.text)) score += 0.005;
  if (passage.type && !isSameKind(wording, passage)) score -= wording.isWarning ? 0.05 : 0.02;
  return { wording, passage, likeness, score, isPointedTo };
}

function rulesOut({ needs = "", unless }, passage) {
  if (unless && new RegExp(unless).test(passage.text)) return true;
  return ![passage.text, ...passage.before].some((text) => new RegExp(needs).test(text));
}

const settles = ({ always }, passage) => always && new RegExp(always).test(firstLine(passage.text));

function candidates(theirs) {
  const keys = new Set(theirs.filter((word) => word.line < 2).map((word) => word.key));
  const shared = (message) => message.words.filter((word) => keys.has(word.key));
  const some = MESSAGES.filter((message) => weight(shared(message)));
  const fit = (message) => weight(shared(message)) ** 2 / weight(message.words);
  return sorted(some, (message) => [-round(fit(message)), message.text]).slice(0, 25);
}

function clues({ names }, message, near) {
  const counted = message.words.filter((word) => word.weight > 0.5).map((word) => word.key);
  const both = Object.keys(names).filter((word) => near.has(word) && !counted.includes(word));
  const rarity = (word) => Math.log((DATA.cases.length + 20) / SPREAD.get(word));
  const total = sum(both.sort().map((word) => near.get(word) * names[word] * rarity(word)));
  return total / (total + 8);
}

function isAllThatIsSaid({ wording, likeness }, text) {
  const hasCause = ([wrapper, cause]) => wording.text.includes(wrapper) && new RegExp(cause).test(text);
  return !likeness.differing && !Object.entries(TABLES.wrappers).some(hasCause);
}

const isSameType = (wording, passage) => wording.type.split(".").at(-1) === passage.type;

function isSameKind(wording, passage) {
  return wording.isWarning ? passage.isWarning : isSameType(wording, passage);
}

function isCloseEnough(wording, likeness, passage) {
  if (likeness.halfPrecision && !wording.case.hasHalf) return false;
  const untyped = !(wording.type || wording.isWarning);
  const exact = !likeness.differing && (untyped || isSameType(wording, passage));
  return isConvincing(likeness) || exact;
}

function couldBeAnyones(wording, likeness, passage) {
  const short = !isConvincing(likeness) && !firstLine(passage.text).includes("torch");
  const otherNumbers = likeness.shared < 6 && likeness.sameNumbers.includes(false);
  return short || (otherNumbers && wording.case.kind === "framework-bug");
}

function nearness(passage) {
  const near = new Map();
  for (const [word, times] of tallyOf(splitName(passage.text))) {
    near.set(word, 1 + Math.log2(Math.min(times, 8)));
  }
  passage.before.forEach((line, distance) => {
    for (const word of splitName(line)) {
      if (!IN_EVERY_TRACEBACK.has(word) && !near.has(word)) near.set(word, 0.85 ** distance);
    }
  });
  return near;
}

function rank({ passage, score, wording }) {
  return [passage.isWarning, -round(score), -passage.number, wording.case.name];
}
