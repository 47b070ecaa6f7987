// Which part of a log tells of the error that ended the run. An error is { start, line }.

const [ERROR, OTHER_EXCEPTION] = ["error", "other_exception"].map(atStart);
const MAY_BE_ERROR = pattern("may_be_error");
const LOGGED_ERROR = pattern("logged_error");
const FRAME_ANYWHERE = pattern("frame_anywhere");
const TRACEBACK = pattern("traceback");
const [CHAIN, AT_EXIT, KILLED] = [pattern("chain"), pattern("at_exit"), pattern("killed")];
const EFFECTS = Object.entries(TABLES.effects).map((pair) => pair.map((each) => new RegExp(each)));

function lastErrors(text) {
  const lines = linesOf(text);
  const errors = errorsIn(lines);
  const last = errors.next().value;
  const logged = lastLogged(lines, last ? last.line + K.FARTHEST_CAUSE : 0);
  if (logged) return [lines.slice(logged.start).join("\n")];
  if (!last) return [text];
  const chain = [[last, lines.length]];
  let seen = 0;
  for (const earlier of errors) {
    if (++seen > K.MOST_ERRORS) break;
    const [later, end] = chain.at(-1);
    if (followsFrom(lines, later, end, earlier)) chain.pop();
    else if (!isIntroducedBy(CHAIN, lines, later)) break;
    chain.push([earlier, later.start]);
  }
  return chain.map(([error, end]) => lines.slice(error.start, end).join("\n"));
}

const isError = (text) => !errorsIn(linesOf(text)).next().done;

function followsFrom(lines, later, end, earlier) {
  if (later.start - earlier.line > K.FARTHEST_CAUSE) return false;
  if (isIntroducedBy(AT_EXIT, lines, later)) return true;
  const report = lines.slice(later.line, Math.min(end, later.line + K.FARTHEST_CAUSE));
  if (report.some((line) => KILLED.test(line))) return false;
  const cause = lines.slice(earlier.line, earlier.line + 2).join(" ");
  return EFFECTS.some(([effect, itsCause]) => effect.test(lines[later.line]) && itsCause.test(cause));
}

function isIntroducedBy(introduction, lines, error) {
  return upTo(lines, error.start + 1, 4).some((line) => introduction.test(line));
}

function* errorsIn(lines) {
  for (let line = lines.length - 1; line >= 0; line--) {
    if (isRaised(lines, line)) yield { start: startOf(lines, line), line };
  }
}

function isRaised(lines, number) {
  const line = lines[number];
  const mayBeError = MAY_BE_ERROR.test(line);
  if (mayBeError && ERROR.test(line.replace(COLOUR, ""))) return true;
  const above = upTo(lines, number, K.LONGEST_FRAME);
  if (!above.length || !(mayBeError || above.at(-1).includes("  "))) return false;
  if (!FRAME_ANYWHERE.test(above.join("\n"))) return false;
  const isUnderFrame = clean(above.at(-1)).startsWith("  ");
  if (!isErrorLine(line) && !(isUnderFrame && OTHER_EXCEPTION.test(clean(line)))) return false;
  return !isErrorLine(above.findLast((each) => FRAME_ANYWHERE.test(each) || isErrorLine(each)));
}

const isErrorLine = (line) => ERROR.test(clean(line).trimStart());

function startOf(lines, number) {
  let first = number;
  for (let above = number - 1; above > Math.max(number - K.LONGEST_TRACEBACK, -1); above--) {
    if (TRACEBACK.test(lines[above])) return above;
    if (LOGGED_ERROR.test(lines[above]) || isRaised(lines, above)) return first;
    if (FRAME_ANYWHERE.test(lines[above])) first = above;
  }
  return number < K.SHORT_PASTE ? 0 : first;
}

function lastLogged(lines, first) {
  const logged = [...lines.keys()].filter((n) => n >= first && LOGGED_ERROR.test(lines[n]));
  if (!logged.length) return null;
  const line = logged.at(-1);
  return { start: line < K.SHORT_PASTE && logged.length === 1 ? 0 : line, line };
}
