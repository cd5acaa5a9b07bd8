// What every form shares: it acts once, and it shows its problems.
const forms = (() => {
  const inFlight = new WeakSet();

  const outputOf = (element) => (element.closest(".card, .policy") ?? element.closest("form"))?.querySelector("output");

  function showProblem(element, textContent) {
    const problem = Object.assign(document.createElement("span"), { className: "problem", textContent });
    outputOf(element)?.replaceChildren(problem);
  }

  // The server knows a repeat by this key: see inbox/web/submissions.py. Like a draft, it outlasts a reload.
  const keyName = (request) => `sessionsite-submission:${request.action}`;

  function submissionKey(request) {
    const key = sessionStorage.getItem(keyName(request)) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    sessionStorage.setItem(keyName(request), key);
    return key;
  }

  // Ignore a double click's second click: the button may have changed by then, as Archive becomes Unarchive.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
  });

  document.addEventListener("htmx:config:request", (event) => {
    const form = event.target;
    const { ctx } = event.detail;
    if (!form.matches("form")) return;
    if (inFlight.has(form)) return event.preventDefault();
    outputOf(form)?.replaceChildren();
    if (ctx.sourceEvent.type !== "submit") return;
    inFlight.add(form);
    ctx.request.headers["Idempotency-Key"] = submissionKey(ctx.request);
  });

  document.addEventListener("htmx:error", ({ target }) => {
    if (target.matches?.("form")) {
      showProblem(target, "Sessionsite did not answer. Check that it runs, then try again.");
    }
  });

  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const form = ctx.sourceElement;
    const status = ctx.text === undefined ? null : ctx.response.status;
    inFlight.delete(form);
    // After no response, or a proxy's 502 or 504, the form may have acted. So its key is kept for the next try.
    if (status && status < 500) sessionStorage.removeItem(keyName(ctx.request));
    if (!status || status >= 400) showStored(form);
  });

  // A form that saves at each change has no draft: it shows what is stored.
  function showStored(element) {
    const SAVES_AT_ONCE = "form[hx-trigger=change]";
    const found = element.matches(SAVES_AT_ONCE) ? [element] : element.querySelectorAll(SAVES_AT_ONCE);
    for (const form of found) form.reset();
  }

  // After Send, the person is likely to type another message.
  function refocusReply({ target }) {
    if (target.matches("form.reply")) target.elements.text.focus();
  }

  document.addEventListener("submit", refocusReply, { capture: true });

  // Opening History marks everything as seen. Put `since` in the URL, so that a reload still shows the same rows as
  // new.
  const since = document.querySelector("input[name=since]");
  if (since && !location.search) history.replaceState(null, "", `?since=${since.value}`);

  return { showProblem, showStored };
})();
