// The inbox: moving the focus between cards, and keeping cards still while someone is aiming or typing.
const cards = (() => {
  const OPEN = "#cards > [data-item]:not([data-user-sent])";
  const HEADER_HEIGHT = 45;
  const list = document.getElementById("cards");
  let pointerIsOver = false;
  let pointerY = 0;
  let touchedAt = 0;
  // Cards whose decision awaits its response, and those whose decision may have arrived though no response came.
  const sending = new WeakSet();
  const perhapsSent = new WeakSet();
  const refused = new WeakSet();

  const focused = () => document.activeElement.closest(OPEN);

  function focus(card) {
    card?.focus({ preventScroll: true });
    if (!isAiming()) card?.scrollIntoView({ block: "nearest" });
  }

  function blur() {
    if (list?.contains(document.activeElement)) document.activeElement.blur();
  }

  function neighbour(card, direction) {
    const sibling = direction > 0 ? "nextElementSibling" : "previousElementSibling";
    let found = card[sibling];
    while (found && !(found.matches(OPEN) && found.checkVisibility())) found = found[sibling];
    return found;
  }

  function step(direction) {
    const current = document.activeElement.closest("#cards > *");
    const open = [...document.querySelectorAll(OPEN)];
    const firstInSight = () => open.find((card) => card.getBoundingClientRect().bottom > HEADER_HEIGHT) ?? open[0];
    const card = (current && neighbour(current, direction)) ?? focused() ?? firstInSight();
    focus(card);
    card?.scrollIntoView({ block: "nearest" });
  }

  // The person may be about to press something: the pointer is over the cards, or they were touched just now.
  const isAiming = () => pointerIsOver || Date.now() - touchedAt < 4000;
  const isInUse = () => isAiming() || list.querySelector("[data-item] :focus");
  const isAbovePointer = (card) =>
    isAiming() && card.nextElementSibling && card.getBoundingClientRect().bottom < pointerY;
  const isEdited = (field) => field.value !== field.defaultValue || field.checked !== field.defaultChecked;
  const requestText = (card) => card.querySelector("form")?.textContent;
  const hasDraft = (card) => [...card.querySelectorAll("textarea, input")].some(isEdited);

  // A card that changes size would move another card's button under the pointer. So it is "held" at its old size.
  function redraw(card, draw) {
    const { height } = card.getBoundingClientRect();
    const wasAbovePointer = isAbovePointer(card);
    const textBefore = requestText(card);
    card.removeAttribute("style");
    draw();
    const resized = card.getBoundingClientRect().height !== height;
    if (wasAbovePointer && resized && !card.matches(".claimed")) card.classList.add("held");
    if (card.matches(".claimed, .held")) card.style.height = `${height}px`;
    if (requestText(card) !== textBefore) card.dispatchEvent(new Event("redrawn", { bubbles: true }));
  }

  // A new card ignores presses for a moment: it may have appeared under a finger that was aimed at something else.
  function markNew(card) {
    card.setAttribute("data-user-new", "");
    setTimeout(() => card.removeAttribute("data-user-new"), 600);
  }

  function release(card) {
    if (!card.matches(".held[data-item]")) return false;
    card.classList.remove("held");
    card.removeAttribute("style");
    return true;
  }

  function remove(card) {
    if (isAiming() || hasDraft(card)) settle(card, "This is decided with another request, or by a grant.");
    else card.remove();
  }

  function paragraph(className, textContent) {
    return Object.assign(document.createElement("p"), { className, textContent });
  }

  // A settled card keeps its place and size for as long as removing it could move another.
  // `answers` is the HTML of what was sent, which takes the place of whatever this tab had ticked or typed.
  function settle(card, outcome, answers) {
    if (!card?.dataset.item) return;
    card.style.height = `${card.getBoundingClientRect().height}px`;
    card.removeAttribute("data-item");
    card.removeAttribute("id");
    card.classList.add("settled");
    if (answers) card.insertAdjacentHTML("beforeend", answers);
    card.append(paragraph("verdict", outcome));
    // Someone else's decision stays long enough to be read.
    card.dataset.until = Date.now() + (card.hasAttribute("data-user-sent") ? 0 : 2500);
    showIfUnsent(card);
  }

  // The websocket's update and the response to this tab's decision come in either order, so both call this.
  function showIfUnsent(card) {
    const lost = refused.has(card) || hasDraft(card);
    if (!lost || !card.matches(".settled:not(.lost)") || perhapsSent.has(card)) return;
    const answers = questions.answersOn(card);
    const message = answers ? `Your answer was not sent: ${answers}` : "Yours came too late, and was not sent.";
    card.querySelector(".verdict").append(" ", Object.assign(document.createElement("b"), { textContent: message }));
    card.classList.add("lost");
    card.dataset.until = Date.now() + (answers || hasDraft(card) ? 60000 : 8000);
  }

  function onSubmit({ target }) {
    const card = target.closest(".card");
    card.setAttribute("data-user-sent", "");
    sending.add(card);
    perhapsSent.add(card);
    if (card.contains(document.activeElement)) blur();
  }

  function onFailure({ target, detail }) {
    const card = target.closest(".card");
    if (!sending.delete(card)) return;
    card.removeAttribute("data-user-sent");
    if (card.dataset.until) card.dataset.until = Date.now() + 8000;
    if (detail.ctx.response?.status < 500) {
      perhapsSent.delete(card);
      refused.add(card);
      showIfUnsent(card);
    }
    // The next key may be meant to try again, so it must not land on the card that the focus has moved on to.
    if (document.activeElement === focused()) blur();
  }

  function sort() {
    const sorted = [...list.children].sort((a, b) => (a.dataset.order > b.dataset.order ? 1 : -1));
    if (sorted.every((card, index) => card === list.children[index])) return;
    const active = document.activeElement;
    list.append(...sorted);
    active.focus({ preventScroll: true });
  }

  // Does what had to wait until the person had finished with the cards.
  function tidy() {
    if (!list) return;
    for (const card of list.querySelectorAll(".held")) {
      if (!isAbovePointer(card)) release(card);
    }
    if (!isInUse() || !list.querySelector("[data-item]")) {
      for (const card of list.querySelectorAll(".settled:not(:has(textarea:focus, input:focus))")) {
        if (card.dataset.until <= Date.now() && !sending.has(card)) card.remove();
      }
      sort();
    }
    const dependent = [...list.querySelectorAll("[data-when]")];
    for (const form of new Set(dependent.map((question) => question.form))) questions.showDependent(form);
  }

  function onPointer(event) {
    pointerIsOver = event.pointerType !== "touch";
    pointerY = event.clientY;
  }

  if (list) {
    const area = list.parentElement;
    area.addEventListener("pointermove", onPointer);
    area.addEventListener("pointerdown", onPointer);
    area.addEventListener("pointerleave", () => (pointerIsOver = false));
    area.addEventListener("touchstart", () => (touchedAt = Date.now()), { passive: true });
    list.addEventListener("submit", onSubmit, { capture: true });
    list.addEventListener("done", ({ target }) => sending.delete(target.closest(".card")));
    list.addEventListener("htmx:response:error", onFailure);
    list.addEventListener("htmx:error", onFailure);
    setInterval(tidy, 300);
    tidy();
  }

  return {
    HEADER_HEIGHT,
    list,
    blur,
    focus,
    focused,
    isInUse,
    markNew,
    neighbour,
    redraw,
    release,
    remove,
    settle,
    step,
    tidy,
  };
})();
