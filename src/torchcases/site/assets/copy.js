// The button that copies a script.

for (const figure of document.querySelectorAll(".script")) {
  const [button, code, status] = ["button", "code", "[role=status]"].map((each) =>
    figure.querySelector(each),
  );
  button.hidden = false;
  button.addEventListener("blur", () => (status.textContent = ""));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      status.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(code);
      status.textContent = "Selected: now press Ctrl+C";
    }
  });
}
