// Keeps the page equal to a fresh load of it. The server sends frames. A frame holds parts, each with the slot that it
// belongs in and its order there. htmx's own swaps cannot do this: they neither insert by order, nor hold a card still
// under the pointer, nor catch up from a revision after a lost connection.
(() => {
  const MOST_ENTRIES = 60;
  const CLOSE_SIGNED_OUT = 4401;
  const CLOSE_RELOAD = 4409;
  const FIRST_RETRY_MS = 100;
  const { home, page, revision } = document.body.dataset;
  const byId = (id) => document.getElementById(id);
  const entries = byId("entries");
  const olderButton = byId("older");
  const transcript = document.querySelector(".transcript");
  const revisions = { inbox: revision, trees: revision };
  const lastHtml = new WeakMap();
  const parser = document.createElement("template");
  let morph;
  let frameQueue = Promise.resolve();
  let readingOlderEntries = false;

  htmx.registerExtension("live", { init: (api) => (morph = api.morph) });

  // Searches from the end, where most new parts belong.
  function siblingAfter(element, slot, order) {
    let found = null;
    for (let sibling = slot.lastElementChild; sibling; sibling = sibling.previousElementSibling) {
      if (sibling === element) continue;
      if (!(sibling.dataset.order > order)) break;
      found = sibling;
    }
    return found;
  }

  function place(element, slot, order) {
    // While the person is using the cards, a new one goes last, so that none moves.
    const goesLast = slot === cards.list && cards.isInUse();
    const next = goesLast ? null : siblingAfter(element, slot, order);
    if (element.isConnected && slot.moveBefore) slot.moveBefore(element, next);
    else slot.insertBefore(element, next);
  }

  const isOlderThanShown = (slot, order) =>
    slot === entries && !olderButton.hidden && order < entries.firstElementChild?.dataset.order;

  function applyPart([id, slotId, order, html], onlyNew) {
    const slot = byId(slotId);
    const existing = byId(id);
    if (existing && onlyNew) return;
    if (existing && lastHtml.get(existing) === html && existing.parentElement === slot) return;
    if (!slot || slot.parentElement.matches(".fold:not([open])")) return existing?.remove();
    if (!existing && !onlyNew && isOlderThanShown(slot, order)) return;
    parser.innerHTML = html;
    times.fill(parser.content);
    keepDraft(existing, parser.content);
    const moves = !existing || existing.parentElement !== slot || existing.dataset.order !== order;
    const element = existing ?? parser.content.firstElementChild;
    const redraw = () => morph(existing, parser.content, false);
    if (existing && slot === cards.list) cards.redraw(existing, redraw);
    else if (existing) redraw();
    if (moves && !window.overview?.postponesMove(element, slot)) place(element, slot, order);
    if (!existing && slot === cards.list) cards.markNew(element);
    lastHtml.set(element, html);
    if (html.includes(" hx-")) {
      htmx.process(element);
      drafts.restore(element);
      forms.showStored(element);
    }
    if (slot === entries) loadBody(element.querySelector("details[open]"));
  }

  const draftIn = (node) =>
    node?.querySelector(":scope > .your-turn:has(textarea:not(:placeholder-shown)), :scope > .kept:focus-within");

  // A tree can stop being "Your turn" while someone writes to it. Its reply box then stays.
  function keepDraft(existing, fragment) {
    const draft = draftIn(existing);
    if (!draft || fragment.querySelector(".your-turn")) return;
    const kept = draft.cloneNode(true);
    kept.classList.add("kept");
    fragment.querySelector(".row").after(kept);
  }

  function showTitle(title) {
    document.title = `${title} · Sessionsite`;
    document.querySelector(".composer textarea")?.setAttribute("aria-label", `Message to ${title}`);
  }

  function removePart(id) {
    const element = byId(id);
    if (element?.matches("#cards > *")) cards.remove(element);
    else element?.remove();
  }

  function removeEntriesBefore(order) {
    for (const entry of [...entries.children]) {
      if (entry.dataset.order < order) entry.remove();
    }
  }

  function removeFinishedTreesExcept(ids) {
    for (const root of document.querySelectorAll("[data-finished]")) {
      if (!ids.includes(root.id) && !draftIn(root)) root.remove();
    }
  }

  function trimTranscript() {
    while (entries?.childElementCount > MOST_ENTRIES) {
      entries.firstElementChild.remove();
      olderButton.hidden = false;
    }
  }

  // With `onlyNew`, parts that the page has already are left alone: the websocket may have sent newer ones.
  function applyFrame({ parts, drop, settled = {}, answers = {}, finished, floor, title }, onlyNew) {
    const anchor = reading.anchor();
    if (title) showTitle(title);
    for (const id in settled) cards.settle(byId(id), settled[id], answers[id]);
    if (floor) removeEntriesBefore(floor);
    for (const part of parts) applyPart(part, onlyNew);
    for (const id of drop) removePart(id);
    if (finished) removeFinishedTreesExcept(finished);
    if (!readingOlderEntries && !anchor) trimTranscript();
    cards.tidy();
    reading.returnTo(anchor);
  }

  async function fetchParts(url) {
    const response = await fetch(url).catch(() => null);
    if (!response?.ok) return;
    const frame = await response.json();
    applyFrame(frame, true);
    return frame;
  }

  function loadBody(details) {
    if (!details?.dataset.body) return;
    const target = details.lastElementChild;
    return htmx.ajax("GET", details.dataset.body, { source: details, target, swap: "innerMorph" });
  }

  function loadContent(details) {
    if (!details.matches(".fold")) return loadBody(details);
    if (!details.lastElementChild.childElementCount) return fetchParts(details.dataset.more);
  }

  function openDetails(details) {
    details.open = true;
    return loadContent(details);
  }

  // Returns whether there are older entries still.
  async function loadOlder() {
    readingOlderEntries = true;
    const frame = await fetchParts(`${olderButton.dataset.more}?before=${entries.firstElementChild.dataset.order}`);
    if (frame) olderButton.hidden = !frame.older;
    return frame?.older;
  }

  async function loadEntry(id) {
    let hasOlder = !olderButton.hidden;
    while (hasOlder && !byId(id)) hasOlder = await loadOlder();
  }

  // A search hit links to its entry, which may lie far back.
  async function showLinkedEntry() {
    const id = location.hash.match(/^#(entry-\d+)$/)?.[1];
    if (!id) return;
    await loadEntry(id);
    byId(id)?.setAttribute("data-user-linked", "");
    byId(id)?.scrollIntoView({ block: "center" });
  }

  function decodeFrame(data) {
    if (typeof data === "string") return JSON.parse(data);
    return new Response(data.stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  // A frame that could not be applied would leave the page wrong for good.
  function reportAndReload(error) {
    reportError(error);
    setTimeout(() => location.reload(), 2000);
  }

  // A refused websocket looks just like a dead server, so this asks over HTTP.
  async function isSignedOut() {
    const response = await fetch(`${home}inbox/`, { method: "HEAD" }).catch(() => null);
    return response?.status === 401;
  }

  function connect(retryMs) {
    const address = `${location.origin.replace("http", "ws")}${home}live/?${page}&${new URLSearchParams(revisions)}`;
    // A page that was opened with a bearer token has no loader, and so no protocols.
    const socket = new WebSocket(address, window.socketProtocols?.());

    async function receive(data) {
      const frame = await decodeFrame(data);
      applyFrame(frame);
      revisions[frame.lane] = frame.revision;
      socket.send(frame.lane);
      document.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    }

    // Some agents show no dialog of their own while we hold a request, so we hold it only while someone looks.
    const sayIfInView = () => document.hidden || socket.send("in view");
    let viewTimer;

    socket.onopen = () => {
      sayIfInView();
      viewTimer = setInterval(sayIfInView, 2000);
      retryMs = FIRST_RETRY_MS;
      byId("offline").hidden = true;
    };
    // A large frame takes time to decompress, and later frames must not overtake it.
    socket.onmessage = ({ data }) => {
      frameQueue = frameQueue.then(() => receive(data)).catch(reportAndReload);
    };
    socket.onclose = async ({ code }) => {
      clearInterval(viewTimer);
      if (code === CLOSE_SIGNED_OUT || code === CLOSE_RELOAD) return location.reload();
      if (retryMs > 400) {
        byId("offline").hidden = false;
        if (await isSignedOut()) return location.reload();
      }
      setTimeout(connect, retryMs, Math.min(retryMs * 2, 2000));
    };
  }

  function onToggle({ target }) {
    if (target.open) loadContent(target);
    else if (target.matches(".fold")) target.lastElementChild.replaceChildren();
  }

  document.addEventListener("toggle", onToggle, { capture: true });

  document.addEventListener("done", ({ target }) => {
    if (target.matches?.(".kept > .reply")) target.parentElement.remove();
  });

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".twist")) target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") !== "true");
  });

  if (entries) {
    const onScroll = () => (readingOlderEntries = reading.isScrolledBack());
    const onOlderButtonSeen = ([{ isIntersecting }]) => {
      if (isIntersecting && readingOlderEntries) loadOlder();
    };
    olderButton.addEventListener("click", loadOlder);
    transcript.addEventListener("scroll", onScroll, { passive: true });
    new IntersectionObserver(onOlderButtonSeen, { root: transcript }).observe(olderButton);
  }
  reading.restore(loadEntry, openDetails).then((restored) => {
    if (!restored && entries) showLinkedEntry();
  });
  connect(FIRST_RETRY_MS);
})();
