// A button with `data-copy` copies that attribute's value or, if it is empty, the text of the <pre> beside it.
(() => {
  const NOTICE_MS = 2000;

  // A page that is served over plain HTTP to another machine has no `navigator.clipboard`.
  function copyByCommand(text) {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }

  async function copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      return true;
    } catch {
      return copyByCommand(text);
    }
  }

  document.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-copy]");
    if (!button) return;
    const text = button.dataset.copy || button.parentElement.querySelector("pre").textContent.replace(/\n$/, "");
    if (!(await copy(text))) return prompt("This browser does not let the page copy. Copy it from here:", text);
    // An attribute, since a live update would put the button's own words back.
    button.setAttribute("data-user-copied", "");
    setTimeout(() => button.removeAttribute("data-user-copied"), NOTICE_MS);
  });
})();
