// From what was typed to APIs and words. DATA has each API's name, full name and a summary.

// LayerNorm, layer_norm and layer_norm_ are all layernorm.
const plain = (text) => text.toLowerCase().replaceAll(/[_-]/g, "");
const APIS = DATA.map(([name, fullName, summary]) => {
  const parts = plain(fullName).split(".");
  return { name, summary, parts, last: parts.at(-1) };
});
const RELEASE = /^v?(\d+\.\d+)(\.\d\S*)?$/;
const NOT_THE_API = ["", "forward", "call", "init", "apply", "default", "out", "int", "tensor"];

// A word with a dot or a bracket is code, as in F.gelu, aten::gelu or model.eval().
function wordOf(text) {
  const parts = plain(text).split(/\.|::|[()@]/).filter(Boolean);
  while (parts.length > 2 && NOT_THE_API.includes(parts.at(-1))) parts.pop();
  const last = parts.at(-1) ?? "";
  const isCode = /\w\.\w|::|\(|^[.@]/.test(text);
  return { text: last, isCode, apis: isCode ? namedBy(last, parts.at(-2)) : [] };
}

// The API of that name; else all under it, as for torch.optim; else those that start so.
function namedBy(last, owner) {
  const tests = [
    (api) => api.last === last,
    (api) => api.parts.includes(last),
    (api) => api.last.startsWith(last),
  ];
  const found = tests.map((test) => APIS.filter(test)).find((some) => some.length) ?? [];
  return [...new Set([...found.filter((api) => api.parts.at(-2) === owner), ...found])];
}

// Arguments are dropped, and x[mask] is Tensor.__getitem__.
function parseQuery(typed) {
  const bare = typed.replaceAll(/(?<=\w)\(.*?(\)+|$)/g, "()").replace(/^\w+\[.*\]$/, ".getitem");
  const texts = bare.split(/[\s,`'"]+/).filter((text) => /[^\p{P}]/u.test(text));
  const words = texts.filter((text) => !RELEASE.test(text)).map(wordOf);
  const release = texts.map((text) => text.match(RELEASE)?.[1]).find(Boolean);
  return { words, release, apis: apisFor(words) };
}

// The surest first. The words together may be one name, as in "layer norm".
function apisFor(words) {
  if (!words.length) return [];
  const whole = words.map((word) => word.text).join("");
  const isLoose = words.every((word) => !word.isCode);
  const containing = isLoose ? APIS.filter((api) => api.parts.join(".").includes(whole)) : [];
  const exact = (text) => APIS.filter((api) => api.last === text);
  const ofOneWord = containing.length ? [] : words.flatMap((word) => exact(word.text));
  const found = [words.flatMap((word) => word.apis), exact(whole), containing, ofOneWord];
  return [...new Set(found.flat())];
}

// `facts` has a case's text, and the names of its APIs.
function caseMatches(facts, { words }) {
  const names = facts.apis.split(" ");
  const device = facts.device === "cuda" ? "cuda gpu" : "cpu";
  const text = plain(`${facts.text} ${facts.apis} ${device}`);
  const isAbout = (api) => names.includes(api.name);
  return words.every((word) => (word.apis.length ? word.apis.some(isAbout) : text.includes(word.text)));
}

function apiUrl(name, { release }) {
  return `api/${encodeURIComponent(name)}.html${release ? `?torch=${release}` : ""}`;
}
