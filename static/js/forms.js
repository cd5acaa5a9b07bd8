// Every change carries this browser's key, which a page on another port cannot read.
(() => {
  const name = `sessionsite-key:${document.body.dataset.home}`
  if (location.hash.startsWith("#key=")) {
    localStorage.setItem(name, location.hash.slice(5))
    history.replaceState(null, "", location.pathname + location.search)
  }
  // Opening History counts as a look. With its starting point in the address, a reload shows the same news.
  const since = document.querySelector("input[name=since]")
  if (since && !location.search) history.replaceState(null, "", `?since=${since.value}`)
  const outputOf = element => element.closest(".card, form")?.querySelector("output")

  document.addEventListener("htmx:config:request", ({ detail, target }) => {
    detail.ctx.request.headers["X-Sessionsite-Key"] = localStorage.getItem(name) ?? ""
    if (target.matches("form")) outputOf(target)?.replaceChildren()
  })

  document.addEventListener("htmx:error", ({ target }) => {
    const problem = Object.assign(document.createElement("span"), { className: "problem" })
    problem.textContent = "Sessionsite did not answer. Check that it runs, then try again."
    if (target.matches?.("form")) outputOf(target)?.replaceChildren(problem)
  })

  // What was typed stays until the server says that it was taken.
  document.addEventListener("done", ({ target }) => target.reset && !target.closest(".card") && target.reset())
})()
