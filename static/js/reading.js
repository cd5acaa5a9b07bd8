// Where the person is reading. It holds still while the transcript grows, and comes back with Back or a reload.
const reading = (() => {
  const transcript = document.querySelector(".transcript");
  const PANES = [".forest", ".side", ".needs"];
  const OPENABLE = ":is(.entry, .node) > details";
  const storageName = `sessionsite-place:${location.pathname}${location.search}`;

  const offsetOf = (entry) => entry.getBoundingClientRect().top - transcript.getBoundingClientRect().top;

  function isInSight(entry) {
    const offset = offsetOf(entry);
    return offset + entry.offsetHeight > 0 && offset < transcript.clientHeight;
  }

  // The transcript is laid out from its end, so at a scrollTop of 0 it follows new entries by itself.
  const isScrolledBack = () => transcript.scrollTop < -40;

  // The entry that must not move, and its place. There is none while the person follows the end.
  function anchor() {
    if (!transcript) return null;
    const find = (selector) => [...transcript.querySelectorAll(selector)].find(isInSight);
    const entry = find("#entries > :has(> details[open])") ?? (isScrolledBack() ? find("#entries > *") : null);
    return entry && { id: entry.id, offset: offsetOf(entry) };
  }

  function returnTo(anchor) {
    const entry = anchor && document.getElementById(anchor.id);
    if (entry) transcript.scrollTop += offsetOf(entry) - anchor.offset;
  }

  function save() {
    const place = {
      anchor: anchor(),
      opened: [...document.querySelectorAll(`${OPENABLE}[open]`)].map((details) => details.parentElement.id),
      collapsed: [...document.querySelectorAll(".twist[aria-expanded=false]")].map(
        (twist) => twist.closest(".node").id,
      ),
      panes: PANES.map((pane) => document.querySelector(pane)?.scrollTop),
      page: scrollY,
    };
    sessionStorage.setItem(storageName, JSON.stringify(place));
  }

  // Returns whether there was a place to go back to. `loadEntry` and `openDetails` fetch what a fresh page lacks.
  async function restore(loadEntry, openDetails) {
    const returning = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);
    const place = returning && JSON.parse(sessionStorage.getItem(storageName));
    if (!place) return false;
    const entryIds = [place.anchor?.id, ...place.opened].filter((id) => id?.startsWith("entry-"));
    for (const id of entryIds) await loadEntry(id);
    // In order, since one list of finished subagents may lie in another.
    for (const id of place.opened) {
      const details = document.getElementById(id)?.querySelector(":scope > details");
      if (details) await openDetails(details);
    }
    for (const id of place.collapsed) {
      document.getElementById(id)?.querySelector(":scope > .row > .twist")?.setAttribute("aria-expanded", "false");
    }
    returnTo(place.anchor);
    for (const [index, pane] of PANES.entries()) document.querySelector(pane)?.scrollTo(0, place.panes[index]);
    scrollTo(0, place.page);
    return true;
  }

  if (transcript || document.querySelector(".forest")) addEventListener("pagehide", save);
  return { anchor, restore, returnTo, isScrolledBack };
})();
