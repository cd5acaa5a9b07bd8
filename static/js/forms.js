// What every form shares: its problems and its drafts.
const forms = (() => {
  // Opening History counts as a look. With its starting point in the address, a reload shows the same news.
  const since = document.querySelector("input[name=since]")
  if (since && !location.search) history.replaceState(null, "", `?since=${since.value}`)
  const outputOf = element => (element.closest(".card") ?? element.closest("form"))?.querySelector("output")
  const showProblem = (form, textContent) => outputOf(form)?.replaceChildren(Object.assign(document.createElement("span"), { className: "problem", textContent }))

  document.addEventListener("htmx:config:request", ({ target }) => {
    if (target.matches("form")) outputOf(target)?.replaceChildren()
  })

  document.addEventListener("htmx:error", ({ target }) => {
    if (target.matches?.("form")) showProblem(target, "Sessionsite did not answer. Check that it runs, then try again.")
  })

  // Whoever has pressed Send may well type on, and on a button those letters would be keys that decide a card.
  document.addEventListener("submit", ({ target }) => target.matches("form.reply") && target.elements.text.focus(), true)

  // Drafts outlast a reload, and a look at another page, for as long as the tab is open.
  const DRAFTS = ":is(.card, form.reply) :is(textarea, input:not([type]), input[data-option])"
  const isOption = field => field.matches("[data-option]")
  const untouched = field => (isOption(field) ? field.checked === field.defaultChecked : field.value === field.defaultValue)
  const draftName = field => `sessionsite-draft:${field.form.getAttribute("hx-post")}:${field.name}${isOption(field) ? `=${field.value}` : ""}`

  function restoreDrafts(within) {
    for (const field of sessionStorage.length ? within.querySelectorAll(DRAFTS) : []) {
      const draft = sessionStorage.getItem(draftName(field))
      if (draft === null || !untouched(field)) continue
      if (isOption(field)) field.checked = !field.defaultChecked
      else field.value = draft
      field.closest("details")?.setAttribute("open", "") // Allow would send it, so it must be seen
    }
  }

  restoreDrafts(document)
  document.addEventListener("input", ({ target }) => {
    for (const field of target.form?.querySelectorAll(DRAFTS) ?? [])
      if (untouched(field)) sessionStorage.removeItem(draftName(field))
      else sessionStorage.setItem(draftName(field), field.value)
  })

  // What was typed stays until the server says that it was taken. If the form has gone by then, the target is the document.
  document.addEventListener("done", ({ target }) => {
    if (target === document) return
    for (const field of target.querySelectorAll(DRAFTS)) sessionStorage.removeItem(draftName(field))
    if (!target.closest(".card")) target.reset()
  })

  return { restoreDrafts, showProblem }
})()
