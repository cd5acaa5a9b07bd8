// What is typed or chosen outlasts a reload, and a look at another page, for as long as the tab is open.
const drafts = (() => {
  const FIELDS = ":is(.card, form.reply, form.start) :is(textarea, select, input:not([type]), input[data-option])";

  const isOption = (field) => field.dataset?.option !== undefined;

  function storageName(field) {
    const name = `sessionsite-draft:${field.form.getAttribute("hx-post")}:${field.name}`;
    return isOption(field) ? `${name}=${field.value}` : name;
  }

  const isUntouched = (field) => field.value === field.defaultValue && field.checked === field.defaultChecked;

  function save(form) {
    for (const field of form.querySelectorAll(FIELDS)) {
      if (isUntouched(field)) sessionStorage.removeItem(storageName(field));
      else sessionStorage.setItem(storageName(field), field.value);
    }
  }

  function restoreField(field, draft) {
    if (field.matches("select")) {
      if ([...field.options].some((option) => option.value === draft)) field.value = draft;
    } else if (isUntouched(field)) {
      if (isOption(field)) field.checked = !field.defaultChecked;
      else field.value = draft;
      // Allow would send the draft, so the person must see it.
      field.closest("details")?.setAttribute("open", "");
    }
  }

  function restore(within) {
    if (!sessionStorage.length) return;
    for (const field of within.querySelectorAll(FIELDS)) {
      const draft = sessionStorage.getItem(storageName(field));
      if (draft !== null) restoreField(field, draft);
    }
  }

  // The agent and model of a reply are fetched on request. Without this, its draft would be sent without them.
  function reopenChoices() {
    for (const button of document.querySelectorAll(".steering button")) {
      const wasChosen = (name) => sessionStorage.getItem(storageName({ form: button.form, name }));
      if (["agent", "model"].some(wasChosen)) button.click();
    }
  }

  restore(document);
  document.addEventListener("htmx:after:process", reopenChoices, { once: true });
  document.addEventListener("input", ({ target }) => {
    if (target.form) save(target.form);
  });
  document.addEventListener("htmx:after:swap", ({ detail }) => restore(detail.ctx.target));

  // A draft stays until the server says that it was taken. If the form has gone by then, the target is the document.
  document.addEventListener("done", ({ target }) => {
    if (target === document) return;
    for (const field of target.querySelectorAll(FIELDS)) sessionStorage.removeItem(storageName(field));
    if (!target.closest(".card")) target.reset();
  });

  return { restore };
})();
