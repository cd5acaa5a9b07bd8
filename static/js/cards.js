// The inbox: which card the keys act on, and keeping cards still while someone is aiming or typing.
const cards = (() => {
  const list = document.getElementById("cards")
  const pending = () => [...(list?.querySelectorAll("[data-item]:not([data-user-sent])") ?? [])]
  const selected = () => list?.querySelector("[data-user-selected]")
  const typedIn = card => [...card.querySelectorAll("textarea, input[name=text]")].some(field => field.value !== field.defaultValue)
  // `taken`: someone else settled the selected card, so the next key only selects another.
  let pointing = false, touchedAt = 0, pointerY = 0, taken = false
  const unconfirmed = new WeakSet()

  function select(card, reveal) {
    selected()?.removeAttribute("data-user-selected")
    card?.setAttribute("data-user-selected", "")
    taken = false
    if (reveal) card?.scrollIntoView({ block: "nearest" })
  }

  function step(direction, reveal = true) {
    const all = [...list.children], open = pending(), from = all.indexOf(selected())
    const beyond = open.filter(card => Math.sign(all.indexOf(card) - from) === direction)
    select(beyond.at(direction > 0 ? 0 : -1) ?? (open.includes(selected()) ? selected() : open[0]), reveal)
  }

  const aiming = () => pointing || Date.now() - touchedAt < 4000
  const busy = () => aiming() || list.querySelector("[data-item] :is(textarea, input, button):focus")

  const inTheWay = card => aiming() && card.nextElementSibling && card.getBoundingClientRect().bottom < pointerY

  // A card that changes must not move another's button under the pointer. It is held at its size meanwhile.
  function redraw(card, draw) {
    const { height } = card.getBoundingClientRect(), above = inTheWay(card)
    card.removeAttribute("style")
    draw()
    if (above && !card.matches(".claimed") && card.getBoundingClientRect().height !== height) card.classList.add("held")
    if (card.matches(".claimed, .held")) card.style.height = `${height}px`
  }

  // It may have appeared under a finger that was on its way to something else.
  function arrive(card) {
    card.setAttribute("data-user-new", "")
    setTimeout(() => card.removeAttribute("data-user-new"), 600)
  }

  function release(card) {
    if (!card.matches(".held[data-item]")) return false
    card.classList.remove("held")
    card.removeAttribute("style")
    return true
  }

  function drop(card) {
    if (aiming() || typedIn(card)) settle(card, "This goes with another request, or with a grant.")
    else card.remove()
  }

  // A settled card keeps its place and size for as long as removing it could move another.
  function settle(card, outcome) {
    if (!card?.dataset.item) return
    const note = Object.assign(document.createElement("p"), { className: "verdict", textContent: outcome })
    const own = card.hasAttribute("data-user-sent")
    if (card === selected()) {
      select(null)
      taken = !own
    }
    card.style.height = `${card.getBoundingClientRect().height}px`
    card.removeAttribute("data-item")
    card.removeAttribute("id")
    card.classList.add("settled")
    card.append(note)
    // Someone else's decision stays long enough to be read.
    card.dataset.until = Date.now() + (own ? 0 : typedIn(card) ? 60000 : 2500)
  }

  function tidy() {
    if (!list) return
    for (const card of list.querySelectorAll(".held")) if (!inTheWay(card)) release(card)
    if (!busy() || !list.querySelector("[data-item]")) {
      for (const card of list.querySelectorAll(".settled"))
        if (card.dataset.until <= Date.now() && !unconfirmed.has(card) && !card.querySelector("textarea:focus, input:focus")) card.remove()
      const sorted = [...list.children].sort((a, b) => (a.dataset.order > b.dataset.order ? 1 : -1))
      if (sorted.some((card, index) => card !== list.children[index])) list.append(...sorted)
    }
    if (!list.childElementCount) taken = false
    if (!selected() && !taken) select(pending()[0])
    for (const form of new Set([...list.querySelectorAll("[data-when]")].map(field => field.form))) questions.showDependent(form)
  }

  if (list) {
    const area = list.parentElement
    for (const type of ["pointermove", "pointerdown"])
      area.addEventListener(type, event => ([pointing, pointerY] = [event.pointerType !== "touch", event.clientY]))
    area.addEventListener("pointerleave", () => (pointing = false))
    area.addEventListener("touchstart", () => (touchedAt = Date.now()), { passive: true })
    for (const type of ["pointerdown", "focusin"])
      list.addEventListener(type, ({ target }) => target.closest("[data-item]") && select(target.closest("[data-item]")))
    list.addEventListener("submit", ({ target }) => {
      const card = target.closest(".card")
      card.setAttribute("data-user-sent", "")
      unconfirmed.add(card)
      if (card.contains(document.activeElement)) document.activeElement.blur()
      if (card === selected()) step(1, !aiming())
    }, true)
    list.addEventListener("done", ({ target }) => unconfirmed.delete(target.closest(".card")))
    for (const type of ["htmx:response:error", "htmx:error"])
      list.addEventListener(type, ({ target }) => {
        const card = target.closest(".card")
        if (!card?.hasAttribute("data-user-sent")) return
        card.removeAttribute("data-user-sent")
        unconfirmed.delete(card)
        card.dataset.until &&= Date.now() + 8000
        // The next key may be meant to try again or to go on, so it only selects.
        if (card === selected()) return
        select(null)
        taken = true
      })
    // A notification links to its card, which may stand for several requests.
    const selectLinked = () => {
      const linked = CSS.escape(location.hash.replace(/^#item-/, ""))
      select(list.querySelector(`[data-item="${linked}"], [data-item]:has([name=also][value="${linked}"])`), true)
    }
    addEventListener("hashchange", selectLinked)
    selectLinked()
    setInterval(tidy, 300)
    tidy()
  }

  return { list, arrive, busy, drop, redraw, release, selected, settle, step, tidy }
})()
