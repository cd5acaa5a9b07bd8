// A session's page.
(() => {
  const OUTPUT_PAUSE_MS = 1000;
  const NEAR_END_PIXELS = 80;
  const needs = document.querySelector(".needs");

  // The cards stand on the reply box, so a new one would push the others up. Under the pointer, they stay still.
  needs.addEventListener("pointerenter", ({ pointerType }) => {
    if (pointerType === "mouse") needs.style.height = `${needs.offsetHeight}px`;
  });
  needs.addEventListener("pointerleave", () => needs.style.removeProperty("height"));

  const transcript = document.querySelector(".transcript");
  const latestButton = document.getElementById("latest");
  const offerLatest = () => (latestButton.hidden = -transcript.scrollTop < NEAR_END_PIXELS);
  transcript.addEventListener("scroll", offerLatest, { passive: true });
  latestButton.addEventListener("click", () => transcript.scrollTo(0, 0));

  function isInSight(entry) {
    const { top, bottom } = entry.getBoundingClientRect();
    return !document.hidden && bottom > 0 && top < innerHeight;
  }

  const withoutOutput = new WeakSet();

  // An opened call shows all of the output so far, and a closed one its last lines.
  async function refreshOutput(glimpse) {
    const details = glimpse.parentElement.querySelector("details[open]");
    const response = await fetch(details?.dataset.body ?? glimpse.dataset.output);
    if (response.status === 204) withoutOutput.add(glimpse);
    const text = await response.text();
    // The call may have ended meanwhile, and its result must stay.
    if (response.status !== 200 || !glimpse.isConnected || !glimpse.dataset.output) return;
    const target = details?.lastElementChild ?? glimpse;
    const anchor = reading.anchor();
    await htmx.swap({ text, target, swap: "innerMorph", sourceElement: target });
    reading.returnTo(anchor);
  }

  async function followOutput() {
    const glimpses = [...document.querySelectorAll("[data-output]")];
    const watched = glimpses.filter((glimpse) => !withoutOutput.has(glimpse) && isInSight(glimpse.parentElement));
    await Promise.allSettled(watched.map(refreshOutput));
    setTimeout(followOutput, OUTPUT_PAUSE_MS);
  }

  followOutput();
})();
