// Keeps the page equal to a fresh load of it. A frame holds parts, each with its slot and its order there.
(() => {
  const WINDOW = 60,
    SIGNED_OUT = 4401,
    RELOAD = 4409;
  const { home, page, revision } = document.body.dataset;
  const byId = (id) => document.getElementById(id);
  const entries = byId("entries"),
    older = byId("older"),
    scroller = document.querySelector(".transcript");
  const reached = { inbox: revision, trees: revision },
    drawn = new WeakMap(),
    parser = document.createElement("template");
  let morph,
    turn = Promise.resolve(),
    readingBack = false;
  htmx.registerExtension("live", { init: (api) => (morph = api.morph) });

  function place(element, slot, order) {
    let before = null;
    if (slot !== cards.list || !cards.busy())
      for (
        let last = slot.lastElementChild;
        last && (last === element || last.dataset.order > order);
        last = last.previousElementSibling
      )
        if (last !== element) before = last;
    if (element.isConnected && slot.moveBefore) slot.moveBefore(element, before);
    else slot.insertBefore(element, before);
  }

  function put([id, slotId, order, html], onlyNew) {
    const slot = byId(slotId),
      old = byId(id);
    if (old && (onlyNew || (drawn.get(old) === html && old.parentElement === slot))) return;
    if (!slot || slot.parentElement.matches(".fold:not([open])")) return old?.remove();
    if (!old && !onlyNew && slot === entries && !older.hidden && order < entries.firstElementChild?.dataset.order)
      return;
    parser.innerHTML = html;
    times.fill(parser.content);
    keepDraft(old, parser.content);
    const moves = !old || old.parentElement !== slot || old.dataset.order !== order;
    const element = old ?? parser.content.firstElementChild;
    const redraw = () => morph(old, parser.content, false);
    if (old) slot === cards.list ? cards.redraw(old, redraw) : redraw();
    if (moves) place(element, slot, order);
    if (!old && slot === cards.list) cards.arrive(element);
    drawn.set(element, html);
    if (html.includes(" hx-")) {
      htmx.process(element);
      drafts.restore(element);
      forms.showStored(element);
    }
    if (slot === entries) loadBody(element.querySelector("details[open]"));
  }

  // A tree can stop being "Your turn" while someone writes to it.
  const draftIn = (node) =>
    node?.querySelector(":scope > .your-turn:has(textarea:not(:placeholder-shown)), :scope > .kept:focus-within");

  function keepDraft(old, fragment) {
    const draft = draftIn(old);
    if (!draft || fragment.querySelector(".your-turn")) return;
    const kept = draft.cloneNode(true);
    kept.classList.add("kept");
    fragment.querySelector(".row").after(kept);
  }

  function rename(title) {
    document.title = `${title} · Sessionsite`;
    document.querySelector(".composer textarea").ariaLabel = `Message to ${title}`;
  }

  function apply({ parts, drop, settled = {}, answers = {}, finished, floor, title }, onlyNew) {
    const anchor = reading.anchor();
    if (title) rename(title);
    for (const id in settled) cards.settle(byId(id), settled[id], answers[id]);
    if (floor) for (const entry of [...entries.children]) if (entry.dataset.order < floor) entry.remove();
    for (const part of parts) put(part, onlyNew);
    for (const element of drop.map(byId)) element?.matches("#cards > *") ? cards.drop(element) : element?.remove();
    if (finished) {
      for (const root of document.querySelectorAll("[data-finished]"))
        if (!finished.includes(root.id) && !draftIn(root)) root.remove();
    }
    for (const slot of document.querySelectorAll(".project > .tree:empty")) slot.parentElement.remove();
    if (!readingBack && !anchor)
      for (; entries?.childElementCount > WINDOW; older.hidden = false) entries.firstElementChild.remove();
    cards.tidy();
    reading.returnTo(anchor);
  }

  async function fetchParts(url) {
    const response = await fetch(url).catch(() => null);
    if (!response?.ok) return;
    const frame = await response.json();
    apply(frame, true);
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

  function open(details) {
    details.open = true;
    return loadContent(details);
  }

  async function loadOlder() {
    readingBack = true;
    const frame = await fetchParts(`${older.dataset.more}?before=${entries.firstElementChild.dataset.order}`);
    if (frame) older.hidden = !frame.older;
    return frame?.older;
  }

  async function loadEntry(id) {
    for (let more = !older.hidden; more && !byId(id); ) more = await loadOlder();
  }

  // A search hit links to its entry, which may lie far back.
  async function showLinked() {
    const id = location.hash.match(/^#(entry-\d+)$/)?.[1];
    if (!id) return;
    await loadEntry(id);
    byId(id)?.setAttribute("data-user-linked", "");
    byId(id)?.scrollIntoView({ block: "center" });
  }

  function connect(pause) {
    const address = `${location.origin.replace("http", "ws")}${home}live/?${page}&${new URLSearchParams(reached)}`;
    const socket = new WebSocket(address, window.socketProtocols?.()); // a page opened with a bearer token has no key
    socket.onopen = () => {
      pause = 100;
      byId("offline").hidden = true;
    };
    // A large frame comes compressed, and those behind it wait their turn.
    const read = (data) =>
      typeof data === "string"
        ? JSON.parse(data)
        : new Response(data.stream().pipeThrough(new DecompressionStream("deflate"))).json();
    // A frame that could not be applied would leave the page wrong for good.
    const startAfresh = (error) => {
      reportError(error);
      setTimeout(() => location.reload(), 2000);
    };
    socket.onmessage = ({ data }) =>
      (turn = turn
        .then(() => read(data))
        .then(show)
        .catch(startAfresh));
    const show = (frame) => {
      apply(frame);
      reached[frame.lane] = frame.revision;
      socket.send(frame.lane);
      document.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    };
    socket.onclose = async ({ code }) => {
      if (code === SIGNED_OUT || code === RELOAD) return location.reload();
      if (pause > 400) {
        byId("offline").hidden = false;
        // A refused socket looks just like a dead server.
        if ((await fetch(`${home}inbox/`, { method: "HEAD" }).catch(() => null))?.status === 401)
          return location.reload();
      }
      setTimeout(connect, pause, Math.min(pause * 2, 2000));
    };
  }

  document.addEventListener(
    "toggle",
    ({ target }) => {
      if (target.open) loadContent(target);
      else if (target.matches(".fold")) target.lastElementChild.replaceChildren();
    },
    true,
  );

  document.addEventListener(
    "done",
    ({ target }) => target.matches?.(".kept > .reply") && target.parentElement.remove(),
  );

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".twist")) target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") !== "true");
  });

  if (entries) {
    older.addEventListener("click", loadOlder);
    scroller.addEventListener("scroll", () => (readingBack = reading.scrolledBack()), { passive: true });
    new IntersectionObserver(([seen]) => seen.isIntersecting && readingBack && loadOlder(), { root: scroller }).observe(
      older,
    );
  }
  reading.restore(loadEntry, open).then((restored) => !restored && entries && showLinked());
  connect(100);
})();
