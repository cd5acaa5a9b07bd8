// The keyboard. A key only ever presses a button that is on the page, and on a card only if the person has focused it.
(() => {
  const TEXT_FIELD = "textarea, select, input:not([type=radio], [type=checkbox])";
  const PAUSE_MS = 400;
  const PAGE_KEYS = {
    g: () => (awaitingPageKey = true),
    "/": openPage,
    n: openPage,
    ",": openPage,
    r: focusReply,
  };
  const MOVE_KEYS = {
    j: () => stepCard(1),
    k: () => stepCard(-1),
    J: () => stepRow(1),
    K: () => stepRow(-1),
    "?": () => document.getElementById("keys").togglePopover(),
  };
  // After g, the next key names a page.
  let awaitingPageKey = false;
  let pauseTimer = null;

  const isLetter = (key) => [...key].length === 1 || key === "Dead" || key === "Process";

  // The second half of a double press, or the next letter of a word, was not meant for the card that has just got the
  // focus. So keys are ignored for a moment, and each one that is pressed too soon starts that moment again.
  function pauseKeys() {
    resumeKeys();
    cards.focused()?.setAttribute("data-user-resting", "");
    pauseTimer = setTimeout(resumeKeys, PAUSE_MS);
  }

  function resumeKeys() {
    clearTimeout(pauseTimer);
    pauseTimer = null;
    document.querySelector("[data-user-resting]")?.removeAttribute("data-user-resting");
  }

  function openPage(key) {
    document.querySelector(`[data-jump="${key}"]`).click();
  }

  // On the overview, that of the focused row, or else the first.
  function focusReply() {
    const own = document.activeElement.closest(".node")?.querySelector(".opens-reply");
    const opener = [own, ...document.querySelectorAll(".opens-reply")].find((button) => button?.checkVisibility());
    opener?.setAttribute("aria-expanded", "true");
    (opener?.parentElement ?? document).querySelector("form.reply textarea")?.focus();
  }

  function stepCard(direction) {
    cards.step(direction);
    pauseKeys();
  }

  function stepRow(direction) {
    const top = (title) => title.parentElement.getBoundingClientRect().top;
    const titles = [...document.querySelectorAll(".row .title")].filter((title) => title.checkVisibility());
    titles.sort((a, b) => top(a) - top(b));
    titles[Math.max(titles.indexOf(document.activeElement) + direction, 0)]?.focus();
  }

  function onFieldKey(event) {
    const field = event.target;
    const card = field.closest(".card");
    if (event.isComposing) return;
    if (event.key === "Escape") {
      field.blur();
      if (card) (questions.questionAfter(field) ?? card).focus({ preventScroll: true });
    }
    const sends = event.ctrlKey || event.metaKey || (card && field.matches("input"));
    if (event.key !== "Enter" || !sends || !field.form || field.closest(".settled")) return;
    // Left alone, Enter would press the form's first button.
    event.preventDefault();
    const defaultButton = card ? "[data-send]" : "button";
    const button = field.dataset.enter ? `[value="${field.dataset.enter}"]` : defaultButton;
    field.form.querySelector(button)?.click();
  }

  // A card is not decided while part of it is hidden: the first key brings that part into sight.
  // Returns whether anything was hidden.
  function reveal(card) {
    if (cards.release(card)) return true;
    const buttons = card.querySelector(".buttons");
    const { top } = buttons.getBoundingClientRect();
    const pane = (card.closest(".needs") ?? document.body).getBoundingClientRect();
    const hidden = top < Math.max(cards.HEADER_HEIGHT, pane.top) || top > Math.min(innerHeight, pane.bottom) - 10;
    if (hidden) buttons.scrollIntoView({ block: "center" });
    return hidden;
  }

  function onCardKey(card, key) {
    if (key === "o") return card.querySelector(".path a:last-child").click();
    if (document.body.matches(".viewer")) return;
    if (key === "r") return (questions.ownAnswerField(card) ?? card.querySelector("textarea, [name=text]"))?.focus();
    const isDigit = /^\d$/.test(key);
    const selector = key === "Enter" ? "[data-send]" : `button[data-key="${key}"]`;
    const control = isDigit ? questions.option(card, Number(key)) : card.querySelector(selector);
    if (control?.matches("input")) return questions.tick(control);
    if (!control || reveal(card)) return;
    const next = cards.neighbour(card, 1) ?? cards.neighbour(card, -1);
    control.click();
    if (card.hasAttribute("data-user-sent")) cards.focus(next);
    pauseKeys();
  }

  // Returns false if the key means nothing here.
  function onShortcut(event) {
    const { key } = event;
    const card = cards.focused();
    if (awaitingPageKey) {
      awaitingPageKey = false;
      const link = document.querySelector(`[data-go="${CSS.escape(key)}"]`);
      link?.click();
      return Boolean(link);
    }
    const forCard = card && /^([adxor1-9]|Enter)$/.test(key);
    if (key in MOVE_KEYS) MOVE_KEYS[key]();
    else if (!forCard && !(key in PAGE_KEYS)) return false;
    else if (pauseTimer || event.repeat) pauseKeys();
    else if (forCard) onCardKey(card, key);
    else PAGE_KEYS[key](key);
    return true;
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (target.matches(TEXT_FIELD)) return onFieldKey(event);
    if (key === "Escape") {
      awaitingPageKey = false;
      cards.blur();
      return resumeKeys();
    }
    const withControl = event.ctrlKey || event.metaKey;
    const sends = key === "Enter" && cards.focused() && (withControl || target.matches("input"));
    const pressesControl = key === " " && target.matches("button, summary, input");
    if (!sends && (withControl || event.altKey || pressesControl || !isLetter(key))) return;
    if (onShortcut(event)) return event.preventDefault();
    // The person is typing a sentence that was meant for somewhere else.
    cards.blur();
    pauseKeys();
  });

  document.addEventListener("pointerdown", resumeKeys);
  // Whoever comes back from another window may think that they are still typing there.
  addEventListener("blur", () => {
    if (!document.activeElement.matches(TEXT_FIELD)) cards.blur();
  });
  // What the focused card asks for has changed, so it has to be read again.
  document.addEventListener("redrawn", ({ target }) => {
    if (target === cards.focused()) pauseKeys();
  });
})();
