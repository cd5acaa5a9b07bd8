// Forms of questions: what is sent is what the card shows.
const questions = (() => {
  const warned = new WeakMap()
  const answersIn = field => [...field.querySelectorAll(":checked, textarea, input:not([type])")].map(input => input.value.trim()).filter(Boolean)

  function showDependent(form) {
    const given = {}
    for (const field of form.querySelectorAll("fieldset")) {
      const holds = ({ key, op, value }) => given[key]?.length && given[key].includes(String(value)) === (op === "eq")
      const shown = JSON.parse(field.dataset.when ?? "[]").every(holds)
      field.toggleAttribute("data-user-off", !shown)
      given[field.dataset.key] = shown ? answersIn(field) : []
    }
  }

  // A question with one answer takes an option or the person's own words, whichever came last.
  document.addEventListener("input", ({ target }) => {
    const field = target.closest(".card fieldset")
    if (!field) return
    if (target.type === "radio") for (const own of field.querySelectorAll("textarea")) own.value = ""
    else if (target.value.trim()) for (const option of field.querySelectorAll("[type=radio]")) option.checked = false
    showDependent(target.form)
  }, true)

  // A question may be left blank, but not by accident, nor by a double click.
  document.addEventListener("click", event => event.detail > 1 && event.target.closest("[data-send]") && event.preventDefault())
  document.addEventListener("submit", event => {
    if (!event.submitter?.matches("[data-send]")) return
    const form = event.target, shown = [...form.querySelectorAll("fieldset:not([data-user-off])")]
    const blank = shown.filter(field => !answersIn(field).length)
    const names = blank.map(field => `“${field.firstElementChild.firstChild.textContent.trim()}”`).join(", ")
    if (!blank.length || blank.length === shown.length || warned.get(form) === names) return
    event.preventDefault()
    event.stopImmediatePropagation()
    warned.set(form, names)
    forms.showProblem(form, `You have not answered ${names}. Press Answer again to leave ${blank.length > 1 ? "them" : "it"} blank.`)
    blank[0].querySelector("input, textarea")?.focus()
  }, true)

  return { showDependent }
})()
