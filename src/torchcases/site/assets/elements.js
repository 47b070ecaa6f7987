// Making elements. A string among the children is always text, and never markup.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const paragraph = (...children) => element("p", {}, ...children);
const aside = (...children) => element("p", { className: "quiet" }, ...children);
const code = (content) => element("code", {}, content);
const title = (text, href) => element("a", { className: "title", href }, text);
const items = (children) => element("ul", { className: "items" }, children);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
