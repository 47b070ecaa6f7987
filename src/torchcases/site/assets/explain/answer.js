// From a log to the cases and hints for the error that ended it.

const HINTS = DATA.hints.map((hint) => ({ ...hint, pattern: new RegExp(hint.pattern) }));

function answerFor(text) {
  const errors = lastErrors(text);
  for (const about of errors) {
    const hints = hintsFor(about);
    let matches = findMatches(about);
    if (matches.every((match) => match.passage.isWarning) && isError(about)) matches = [];
    if (hints.length) matches = matches.filter((match) => !match.likeness.differing);
    if (matches.length || hints.length) return { about, matches, hints };
  }
  return { about: errors[0], matches: [], hints: [] };
}

function hintsFor(text) {
  const all = linesOf(text.trimEnd());
  all.splice(K.LINES_AT_EACH_END, all.length - 2 * K.LINES_AT_EACH_END);
  const lines = all.map(clean);
  const said = lines.filter((line, number) => !isSource(line, lines[number - 1]));
  const message = said.join(" ").trim().replace(/\s+/g, " ");
  return HINTS.filter((hint) => hint.pattern.test(message));
}
