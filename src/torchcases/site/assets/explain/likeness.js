// Whether a passage holds a recorded wording, allowing for what varies between two reports.

const HALVES = ["float16", "bfloat16"];
const FLOATS = [...HALVES, "float32", "float64"];

const weight = (some) => sum(some.map((word) => word.weight));
const family = (dtype) => ["float", "complex"].find((name) => dtype.includes(name)) ?? "integer";

function isConvincing({ shared, differing, opensAlike }) {
  return opensAlike || (shared > K.LEAST && differing <= K.TOLERANCE * (shared - K.CHANCE));
}

function scoreOf({ shared, differing, sameDtypes, sameNumbers }) {
  const wording = shared / (shared + differing + 0.3);
  return wording - 0.2 * (1 - sameDtypes) + 0.02 * Math.min(sum(sameNumbers), 2);
}

function compare(wording, passage) {
  const pairs = align(wording, passage);
  if (!pairs.length) return null;
  const valuesOf = (key) =>
    pairs.filter(([i]) => wording[i].key === key).map(([i, j]) => [wording[i].value, passage[j].value]);
  const dtypes = valuesOf(K.DTYPE);
  const [[first, start], [last, end]] = [pairs[0], pairs.at(-1)];
  if (isOtherClash(wording, passage.slice(start, end + 2), dtypes)) return null;
  const shared = weight(pairs.map(([i]) => wording[i]));
  const dropped = weight(wording.slice(first, last + 1)) - shared;
  const added = weight(passage.slice(start, end + 1)) - weight(pairs.map(([, j]) => passage[j]));
  let differing = dropped + 0.6 * added;
  differing += head(wording, first, passage, start) + tail(wording, last, passage, end);
  differing += 0.75 * dtypes.filter(([ours, theirs]) => family(ours) !== family(theirs)).length;
  const { line } = passage[start];
  const onLine = passage.filter((word) => word.key === K.DTYPE && word.line === line);
  const named = [...new Set(onLine.map((word) => word.value))];
  const isFloatClash = named.length > 1 && named.every((each) => FLOATS.includes(each));
  return {
    shared,
    differing: round(differing),
    sameDtypes: agree(dtypes),
    sameNumbers: valuesOf(K.NUMBER).map(([ours, theirs]) => ours === theirs),
    line,
    halfPrecision: isFloatClash && named.some((each) => HALVES.includes(each)),
    opensAlike: opensAlike(wording, passage),
  };
}

function opensAlike(wording, passage) {
  const end = wording.findIndex((word, i) => i && word.opens);
  const clause = end < 0 ? wording : wording.slice(0, end);
  const isSame = clause.every((word, i) => word.key === passage[i]?.key && word.key !== K.DTYPE);
  return isSame && weight(clause) >= K.WHOLE_CLAUSE;
}

function isOtherClash(wording, theirs, dtypes) {
  const has = (some, key) => some.some((word) => word.key === key);
  if (has(wording, "type") && has(theirs, "device") && !has(wording, "device")) return true;
  return dtypes.length === 2 && (dtypes[0][0] === dtypes[1][0]) !== (dtypes[0][1] === dtypes[1][1]);
}

function align(wording, passage) {
  const runs = [];
  for (const pair of matchingPairs(wording, 0, wording.length, passage, 0, passage.length)) {
    if (!runs.length || pair[1] - runs.at(-1).at(-1)[1] > K.LONGEST_GAP) runs.push([]);
    runs.at(-1).push(pair);
  }
  const run = sorted(runs, (each) => [-weight(each.map(([i]) => wording[i]))])[0] ?? [];
  while (run.length > 1 && run[1][1] - run[0][1] > 3) run.shift();
  while (run.length > 1 && run.at(-1)[1] - run.at(-2)[1] > 3) run.pop();
  return run;
}

// As Python's difflib finds them: the first longest block in common, then those on either side.
function matchingPairs(a, aStart, aEnd, b, bStart, bEnd) {
  let [aFirst, bFirst, longest] = [0, 0, 0];
  for (let i = aStart; i < aEnd; i++) {
    for (let j = bStart; j < bEnd; j++) {
      let size = 0;
      while (i + size < aEnd && j + size < bEnd && a[i + size].key === b[j + size].key) size++;
      if (size > longest) [aFirst, bFirst, longest] = [i, j, size];
    }
  }
  if (!longest) return [];
  return [
    ...matchingPairs(a, aStart, aFirst, b, bStart, bFirst),
    ...Array.from({ length: longest }, (_, step) => [aFirst + step, bFirst + step]),
    ...matchingPairs(a, aFirst + longest, aEnd, b, bFirst + longest, bEnd),
  ];
}

function head(wording, first, passage, start) {
  const clause = passage.findLastIndex((word, j) => j <= start && (word.opens || !j));
  const lead = Math.min(weight(passage.slice(clause, start)), 1);
  const dropped = weight(wording.slice(0, first));
  if (lead) return Math.max(lead, dropped) + 0.5 * Math.min(lead, dropped);
  return dropped * (wording[first].opens ? 0.3 : 0.7);
}

function tail(wording, last, passage, end) {
  const missing = wording.slice(last + 1);
  const rest = passage.slice(end + 1).filter((word) => word.line === passage[end].line);
  if (!missing.length) return 0;
  if (missing[0].opens === K.SENTENCE) return Math.min(0.15 * weight(missing), 0.6);
  const isCutShort = !rest.length || (rest.length === 1 && missing[0].key.startsWith(rest[0].key));
  if (isCutShort) return 0.15 * weight(missing);
  return weight(missing) * (missing[0].opens || rest[0].opens ? 0.4 : 1);
}

function agree(dtypes) {
  if (dtypes.every(([ours, theirs]) => ours === theirs)) return 1;
  const side = (which) => dtypes.map((pair) => pair[which]).sort().join();
  if (side(0) === side(1)) return 0.85;
  const marks = dtypes.map(([a, b]) => (a === b ? 1 : family(a) === family(b) ? 0.5 : 0));
  return sum(marks) / marks.length;
}
