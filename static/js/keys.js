// The keyboard. A key only ever presses a button that is on the page.
(() => {
  const TEXT = "textarea, select, input:not([type=radio], [type=checkbox])"
  const NEXT_LETTER_MS = 400, STRAY_MS = 1000
  let goingAt = 0, lastField = null, strayAt = 0, held = null, replyingAt = 0, doubted = null

  const printable = key => [...key].length === 1 || key === "Dead" || key === "Process"

  // A sentence may be typed with no field in focus, or its field may vanish. The rest of it must not press buttons.
  function stray(key) {
    const vanished = lastField && !lastField.checkVisibility({ visibilityProperty: true })
    strayAt = key !== "Escape" && (vanished || Date.now() - strayAt < STRAY_MS) ? Date.now() : 0
    lastField = null
    return strayAt
  }

  // Nor may its first letter, as in "add tests". So a key that decides waits to see whether a word follows.
  function hold(key, button) {
    button?.setAttribute("data-user-pressed", "")
    held = { key, button, value: button?.value, timer: setTimeout(letGo, NEXT_LETTER_MS, true) }
  }

  function letGo(meant) {
    const { button, value, timer } = held
    held = null
    clearTimeout(timer)
    button?.removeAttribute("data-user-pressed")
    if (!meant) strayAt = Date.now()
    // Meanwhile the card may have been settled, or redrawn with another button in this one's place.
    else if (button?.closest("[data-item]:not([data-user-sent])") && button.value === value) button.click()
  }

  function whileTyping(event) {
    const field = event.target
    if (event.key === "Escape") {
      field.blur()
      lastField = null
    }
    // Letters that follow `r` at once may be a sentence such as "run the tests", which was never meant for this card.
    if (Date.now() - replyingAt < NEXT_LETTER_MS && printable(event.key)) doubted = field
    if (event.key !== "Enter" || event.isComposing || !field.form) return
    const inCard = field.closest(".card")
    if (!(event.ctrlKey || event.metaKey || (inCard && field.matches("input")))) return
    // Left alone, Enter would press the form's first button, and that is Allow.
    event.preventDefault()
    if (field === doubted && inCard) {
      doubted = null
      return forms.showProblem(field, "Press Enter again to send this to the agent.")
    }
    const wanted = field.dataset.enter ? `[value="${field.dataset.enter}"]` : inCard ? "[data-send]" : "button"
    if (!field.closest(".settled")) field.form.querySelector(wanted)?.click()
  }

  function choose(card, number) {
    const fields = [...card.querySelectorAll("fieldset:not([data-user-off]):has([data-option])")]
    const open = fields.find(field => field.matches(":focus-within") && field.querySelector("[type=checkbox]"))
    const field = open ?? fields.find(field => !field.querySelector(":checked")) ?? fields.at(-1)
    const option = field?.querySelectorAll("[data-option]")[number - 1]
    if (!option?.matches("input")) return option
    option.focus()
    option.click()
  }

  function stepRow(direction) {
    const rows = [...document.querySelectorAll(".row .title")].filter(title => title.checkVisibility())
    rows.sort((a, b) => a.parentElement.getBoundingClientRect().top - b.parentElement.getBoundingClientRect().top)
    rows[Math.max(rows.indexOf(document.activeElement) + direction, 0)]?.focus()
  }

  // Returns the button, if the key would decide the card.
  function onCard(key, event) {
    const card = cards.selected()
    if (key === "r") {
      replyingAt = Date.now()
      return (card?.querySelector("textarea, input[name=text]") ?? document.querySelector(".reply textarea"))?.focus()
    }
    if (!card && cards.list) return cards.step(1)
    // A held key must not run down the inbox, nor a key decide a card whose end is out of sight.
    if (!card?.dataset.item || card.hasAttribute("data-user-sent") || event.repeat || cards.release(card)) return
    const buttons = card.querySelector(".buttons"), box = buttons.getBoundingClientRect()
    if (box.top < 45 || box.top > innerHeight - 10) return buttons.scrollIntoView({ block: "center" })
    if (key === "o") card.querySelector(".path a:last-child").click()
    else if (key === "Enter") card.querySelector("[data-send]")?.click()
    else return key >= "1" && key <= "9" ? choose(card, +key) : card.querySelector(`button[data-key="${key}"]`)
  }

  for (const type of ["focusin", "input", "pointerdown", "submit"])
    document.addEventListener(type, ({ target }) => {
      if (held && type === "pointerdown") letGo(false)
      lastField = target.matches(TEXT) ? target : null
      strayAt = 0
    }, true)

  document.addEventListener("keydown", event => {
    const { key, target } = event, chord = event.ctrlKey || event.metaKey
    if (target.matches(TEXT)) return whileTyping(event)
    if (held && !chord && (printable(key) || ["Escape", "Backspace", "Delete"].includes(key))) letGo(key === held.key)
    if (stray(key)) return
    if (key === "Enter" && (chord || target.matches(".card input"))) onCard(key, event)
    else if (chord || event.altKey || key === " " || !printable(key)) return
    else if (Date.now() - goingAt < 1500) {
      goingAt = 0
      document.querySelector(`[data-go="${CSS.escape(key)}"]`)?.click()
    } else if (key === "g") goingAt = Date.now()
    else if ("/n,".includes(key)) document.querySelector(`[data-jump="${key}"]`).click()
    else if (key === "?") document.getElementById("keys").togglePopover()
    else if (key === "J" || key === "K") stepRow(key === "J" ? 1 : -1)
    else if (key === "j" || key === "k") cards.list && cards.step(key === "j" ? 1 : -1)
    else if (/^[adxor1-9]$/.test(key)) {
      const button = onCard(key, event)
      if (button || "adx".includes(key)) hold(key, button)
    } else strayAt = Date.now()
    event.preventDefault()
  })
})()
