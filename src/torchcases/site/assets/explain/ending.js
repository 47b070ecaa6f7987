// ending.py and reading.py: which part of a log tells of the error, and what else it says.
// An error is { start, line }.

const [ERROR, OTHER_EXCEPTION] = ["error", "other_exception"].map(atStart);
const MAY_BE_ERROR = pattern("may_be_error");
const LOGGED_ERROR = pattern("logged_error");
const FRAME_ANYWHERE = pattern("frame_anywhere");
const TRACEBACK = pattern("traceback");
const [CHAIN, AT_EXIT] = [pattern("chain"), pattern("at_exit")];
const [KILLED, STOPPED] = [pattern("killed"), pattern("stopped")];
const EFFECTS = Object.entries(TABLES.effects).map((pair) => pair.map((each) => new RegExp(each)));

function endingOf(text) {
  const lines = linesOf(text);
  const errors = errorsIn(lines);
  const last = errors.next().value;
  const logged = lastLogged(lines, last ? last.line + K.FARTHEST_CAUSE : 0);
  if (logged) return { last: [lines.slice(logged.start).join("\n")], earlier: [] };
  if (!last) return { last: [text], earlier: [] };
  const chain = [[last, lines.length]];
  const unrelated = [];
  let seen = 0;
  for (const earlier of errors) {
    if (unrelated.length ? unrelated.length >= K.MOST_EARLIER : ++seen > K.MOST_ERRORS) break;
    const [later, end] = chain.at(-1);
    if (unrelated.length) unrelated.push(earlier);
    else if (followsFrom(lines, later, end, earlier)) chain.splice(-1, 1, [earlier, later.start]);
    else if (isIntroducedBy(CHAIN, lines, later)) chain.push([earlier, later.start]);
    else unrelated.push(earlier);
  }
  const texts = chain.map(([error, end]) => lines.slice(error.start, end).join("\n"));
  return { last: texts, earlier: shortlyBefore(lines, chain.at(-1)[0], unrelated) };
}

function shortlyBefore(lines, last, errors) {
  if (STOPPED.test(lines[last.line])) return [];
  return errors
    .filter((error) => last.start - error.line <= K.SHORTLY_BEFORE)
    .map((error, i) => lines.slice(error.start, (errors[i - 1] ?? last).start).join("\n"));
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

const [PLUMBING, TYPED_FRAME] = [pattern("plumbing"), pattern("typed_frame")];
const [FRAME_PLACE, LIBRARY_PATH] = ["frame_place", "library_path"].map(atStart);
const [STANDARD_PATH, VERSION] = [pattern("standard_path"), pattern("version")];

function readError(text) {
  const raw = linesOf(text.trimEnd());
  raw.splice(K.LINES_AT_EACH_END, raw.length - 2 * K.LINES_AT_EACH_END);
  const [said, frames] = [[], []];
  raw.map(clean).forEach((line, number, lines) => {
    if (!isSource(line, lines[number - 1])) said.push(line);
    else if (!PLUMBING.test(line)) frames.push(line);
  });
  const message = said.join(" ").trim().replace(/\s+/g, " ");
  return { message, frames: frames.slice(-K.NEAREST_LINES).join("\n"), library: libraryIn(raw) };
}

function around({ message, frames }, { index }) {
  return `${frames}\n${message.slice(Math.max(index - K.CHARACTERS_BEFORE, 0), index + K.CHARACTERS_AFTER)}`;
}

function versionIn(text) {
  const ends = `${text.slice(0, K.CHARACTERS_AT_EACH_END)}\n${text.slice(-K.CHARACTERS_AT_EACH_END)}`;
  const stated = linesOf(ends).flatMap((line) => VERSION.exec(line)?.slice(1).find(Boolean) ?? []);
  const longest = sorted(stated, (each) => [-each.length])[0] ?? "";
  return stated.every((each) => `${longest}.`.startsWith(`${each}.`)) ? longest : "";
}

function libraryIn(lines) {
  const { foundations, runners } = TABLES.lists;
  let isInnermost = true;
  for (const line of lines.toReversed()) {
    const plain = line.replace(COLOUR, "").split("\\").filter(Boolean).join("/");
    if (TYPED_FRAME.test(plain)) return null;
    const [, path, number] = FRAME_PLACE.exec(plain) ?? [];
    if (!path) continue;
    const [, file, name] = LIBRARY_PATH.exec(path) ?? [];
    if (!name && !STANDARD_PATH.test(path)) return null;
    if (name && !foundations.includes(name) && (isInnermost || !runners.includes(name))) {
      return { name, place: number ? `${file}, line ${number}` : file };
    }
    isInnermost = false;
  }
  return null;
}
