// The box for an error. The matcher is large, so it is loaded only when the box is first used.

// A few words or a call are a search. A message has more, or a colon or a path.
function isSearch(text) {
  const words = text.trim().split(/\s+/);
  return words.length <= 4 && !/\n|:\s|[/\\]/.test(text.trim());
}

function setUpPasting(box) {
  const status = document.getElementById("found");
  const matcher = Object.assign(document.createElement("script"), { src: "explain.js" });
  let waiting = "Loading the known errors\u2026";
  matcher.onload = () => (waiting = "");
  matcher.onerror = () => (status.textContent = waiting = "explain.js did not load. Reload the page.");

  function load() {
    if (!matcher.isConnected) document.head.append(matcher);
    if (waiting && box.value) status.textContent = waiting;
  }
  box.addEventListener("focus", load);
  box.addEventListener("input", load);

  // The text is kept with this entry of the history, so that Back finds it and no URL holds it.
  box.addEventListener("blur", () => history.replaceState({ pasted: box.value }, ""));
  if (history.state?.pasted) {
    box.value = history.state.pasted;
    load();
  }

  // The search is kept in the URL, where no error belongs.
  function redirect(event) {
    const text = (event.clipboardData ?? event.dataTransfer).getData("text");
    if (isSearch(text)) return;
    event.preventDefault();
    box.value = text;
    box.focus();
    box.dispatchEvent(new Event("input"));
  }
  const search = document.querySelector("[name=q]");
  search.addEventListener("paste", redirect);
  search.addEventListener("drop", redirect);
  document.getElementById("error").hidden = false;
}

const pasted = document.getElementById("pasted");
if (pasted) setUpPasting(pasted);
