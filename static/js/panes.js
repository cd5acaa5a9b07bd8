// Shows and hides the panes beside a transcript. The browser remembers which ones the person has hidden.
(() => {
  // Here a pane covers the transcript, so it starts hidden on every page.
  const narrow = matchMedia("(max-width: 900px)");

  for (const button of document.querySelectorAll("[data-pane]")) {
    const storageName = `sessionsite-pane:${button.dataset.pane}`;
    const show = (isShown) => {
      button.setAttribute("aria-expanded", isShown);
      document.querySelector("main").setAttribute(`data-${button.dataset.pane}`, isShown ? "shown" : "hidden");
    };
    const restore = () => show(!narrow.matches && localStorage.getItem(storageName) !== "hidden");

    button.addEventListener("click", () => {
      const isShown = button.getAttribute("aria-expanded") !== "true";
      show(isShown);
      if (!narrow.matches) localStorage.setItem(storageName, isShown ? "shown" : "hidden");
    });
    narrow.addEventListener("change", restore);
    restore();
  }
})();
