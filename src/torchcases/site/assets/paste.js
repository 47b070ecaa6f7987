// The box for an error. The matcher is large, so it is loaded only when the box is first used.

function setUpPasting(box) {
  const matcher = Object.assign(document.createElement("script"), { src: "explain.js" });
  matcher.onerror = () => {
    document.getElementById("found").textContent = "explain.js did not load. Reload the page.";
  };
  const load = () => matcher.isConnected || document.head.append(matcher);
  box.addEventListener("focus", load);
  box.addEventListener("input", load);

  // The search is kept in the URL, where no error belongs. So only a name may be pasted into it.
  function redirect(event) {
    const text = (event.clipboardData ?? event.dataTransfer).getData("text");
    if (/^\s*[\w.]*\s*$/.test(text)) return;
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
