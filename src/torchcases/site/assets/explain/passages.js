// Finding the few places in a paste that could be a known message.

const VOCABULARY = new Set(DATA.vocabulary);
const CHARACTERS = table("characters");
const [COLOUR, HEADINGS] = [pattern("colour", "g"), pattern("heading", "g")];
const PREFIX = new RegExp(`^(?:\\s*(?:${source("prefix")}))*`);
const [HEADING, WINDOWS_PATH] = [pattern("heading"), pattern("windows_path")];
const [FRAME, LISTING, RAISING] = ["frame", "listing", "raising"].map(atStart);

function* passages(text) {
  const lines = linesOf(text);
  for (const number of promising(lines)) {
    const line = clean(lines[number]);
    const heading = [...line.matchAll(HEADINGS)].at(-1);
    const before = upTo(lines, number, K.LINES_BEFORE).reverse().map(clean);
    const following = lines.slice(number + 1, number + K.LINES_AFTER);
    const after = following.join("\n");
    const isLast = !after.trim() || (RAISING.test(line) && !HEADING.test(after));
    if (!heading?.[0].endsWith(":") && !isLast && isSource(line, before[0])) continue;
    const body = [heading ? line.slice(heading.index + heading[0].length) : line];
    for (const next of following.map(clean)) {
      if (HEADING.test(next) || FRAME.test(next)) break;
      body.push(next);
    }
    if (heading) before.unshift(line.slice(0, heading.index));
    const type = heading?.[1] ?? "";
    const joined = join(body).slice(0, 3 * K.LONGEST_LINE);
    yield { number, type, text: joined, before, isWarning: type.endsWith("Warning") };
  }
}

function linesOf(text) {
  const lines = text.split("\n").flatMap((line) => (WINDOWS_PATH.test(line) ? line : line.split("\\n")));
  return lines.flatMap((line) => (line.length <= K.LONGEST_LINE ? line : ends(line)));
}

function ends(line) {
  const spaces = [...line.matchAll(/Error|Exception|Warning/g)].map(({ index }) => {
    const near = upTo(line, index, 80);
    return near.includes(" ") ? index - near.length + near.lastIndexOf(" ") : 0;
  });
  const cuts = [0, ...spaces.filter(Boolean), line.length];
  const half = Math.floor(K.LONGEST_LINE / 2);
  return cuts.slice(1).flatMap((end, i) => {
    const piece = line.slice(cuts[i], end);
    return piece.length <= K.LONGEST_LINE ? piece : [piece.slice(0, half), piece.slice(-half)];
  });
}

function promising(lines) {
  const plain = lines.join("\n").replace(/\d/g, "").replace(/[^A-Za-z\n]/g, " ").toLowerCase();
  const lastOfEach = new Map(plain.split("\n").map((line, number) => [line, number]));
  const alike = new Map();
  for (const [line, number] of lastOfEach) {
    const urgency = line.includes("error ") ? 2 : line.includes("warning ") ? 1 : 0;
    const known = [...new Set(line.split(" ").filter((word) => VOCABULARY.has(word)))].sort();
    const key = `${urgency} ${known}`;
    if ((urgency || known.length) && (alike.get(key)?.number ?? -1) < number) {
      alike.set(key, { urgency, size: known.length, number });
    }
  }
  const latest = sorted([...alike.values()], (each) => [each.urgency, each.number]);
  const wordiest = sorted([...alike.values()], (each) => [each.size]);
  const thirds = [latest, sorted(wordiest, (each) => [each.urgency]), wordiest];
  const chosen = thirds.flatMap((list) => list.slice(-Math.floor(K.MOST_PASSAGES / 3)));
  return [...new Set(chosen.map((each) => each.number))].sort((a, b) => a - b);
}

function clean(line) {
  const characters = [...line.replace(/&#?\w+;?/g, fromEntity).replace(COLOUR, "")];
  const plain = characters.map((each) => CHARACTERS.get(each) ?? each).join("");
  return plain.replaceAll("\\t", " ").replaceAll("\\", "").replace(PREFIX, "");
}

// The browser knows every entity. One holds no "<", so it can make no element.
const fromEntity = (entity) => element("textarea", { innerHTML: entity }).value;

function isSource(line, above = "") {
  return (FRAME.test(above) && line.startsWith("    ")) || FRAME.test(line) || LISTING.test(line);
}

function join([first, ...others]) {
  let text = first.trim();
  for (const line of others) {
    const [end, start] = [/[A-Za-z]+$/.exec(text.slice(-30)), /^[a-z]+/.exec(line)];
    const isBroken = end && start && VOCABULARY.has((end[0] + start[0]).toLowerCase());
    text += isBroken ? line.trimEnd() : `\n${line.trim()}`;
  }
  return text.trim();
}
