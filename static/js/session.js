// A session's page.
(() => {
  const needs = document.querySelector(".needs");

  // The cards stand on the reply box, so a new one would push the others up. Under the pointer, they stay still.
  needs.addEventListener("pointerenter", ({ pointerType }) => {
    if (pointerType === "mouse") needs.style.height = `${needs.offsetHeight}px`;
  });
  needs.addEventListener("pointerleave", () => needs.style.removeProperty("height"));
})();
