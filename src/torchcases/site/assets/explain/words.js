// A message as weighted words.

const [DTYPES, SPELLINGS, SYNONYMS] = ["dtypes", "spellings", "synonyms"].map(table);
const [GLUE, COMMON] = [TABLES.lists.glue, TABLES.lists.common].map((list) => new Set(list));
const [TOKEN, PART, SUFFIX] = ["token", "part", "suffix"].map((name) => pattern(name, "g"));
const [NODE, TEMPLATE] = [pattern("node"), pattern("template")];

function words(text) {
  const template = TEMPLATE.exec(text);
  const found = [];
  let [opens, line] = [K.SENTENCE, 0];
  const add = (key, weight, value) => {
    found.push({ key, weight, value, opens, line });
    opens = 0;
  };
  for (const token of text.matchAll(TOKEN)) {
    const [whole, dtype, name, stop] = token;
    if (stop) {
      opens = Math.max(opens, ".!?".includes(whole) ? K.SENTENCE : K.CLAUSE);
      if (whole === "\n") line += 1;
      continue;
    }
    if (dtype) {
      add(K.DTYPE, 0.8, DTYPES.get(dtype.toLowerCase()));
    } else if (name) {
      const parts = splitName(SPELLINGS.get(whole.toLowerCase()) ?? whole);
      const each = share(token, template) / Math.sqrt(Math.max(parts.length, 1));
      for (const part of parts) add(part, weigh(part) * each, "");
    } else if (found.at(-1)?.key !== K.NUMBER) {
      add(K.NUMBER, 0, whole.replace(/^[.[(]+|[.[(]+$/g, ""));
    }
    opens = 0;
  }
  return found;
}

const splitName = (text) => (text.match(PART) ?? []).map(stem);
const weigh = (word) => (GLUE.has(word) ? 0.25 : COMMON.has(word) ? 0.6 : 1);

function stem(part) {
  const word = part.toLowerCase().replace(SUFFIX, "");
  return SYNONYMS.get(word) ?? word;
}

function share({ 0: name, index, input }, template) {
  if (template && !input.slice(index, template.index).includes("\n")) {
    if (template.index <= index && index < template.index + template[0].length) return 0.2;
    return index < template.index || template[1] ? 2 : 0.8;
  }
  const before = upTo(input, index, 8);
  const isQuoted = [...K.QUOTES, "call to "].some((mark) => before.endsWith(mark));
  return isQuoted || name[0] === "_" || name.includes(".") || NODE.test(name) ? 0.3 : 1;
}
