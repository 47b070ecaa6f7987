// The scripts of this folder repeat the modules of torchcases.explain, function for
// function, and those give the reasons. DATA is from script_data.py.

const TABLES = DATA.tables;
const K = TABLES.constants;

const source = (name) => TABLES.patterns[name].join("|");
const pattern = (name, flags) => new RegExp(source(name), flags);
const atStart = (name) => new RegExp(`^(?:${source(name)})`);
const table = (name) => new Map(Object.entries(TABLES[name]));

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const round = (number) => Math.round(number * 1e6) / 1e6;
const firstLine = (text) => text.split("\n", 1)[0];
const upTo = (list, end, most) => list.slice(Math.max(end - most, 0), end);

// A sorted copy, by a key that is a list of numbers and strings.
function sorted(list, key) {
  const order = ([a], [b]) => {
    const place = a.findIndex((value, i) => value !== b[i]);
    return place < 0 ? 0 : a[place] < b[place] ? -1 : 1;
  };
  return list.map((item) => [key(item), item]).sort(order).map(([, item]) => item);
}

function tallyOf(list) {
  const times = new Map();
  for (const item of list) times.set(item, (times.get(item) ?? 0) + 1);
  return times;
}
