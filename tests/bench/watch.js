// Notes when each «marker» inside `within` enters the DOM, and when it is first on screen.
within => {
  const inDom = window.inDom = {}, onScreen = window.onScreen = {}, waiting = new Map()
  performance.setResourceTimingBufferSize(10000)

  const scan = node => {
    if (node.nodeType !== Node.TEXT_NODE) return node.childNodes.forEach(scan)
    for (const mark of node.data.match(/«\w+»/g) ?? []) {
      if (onScreen[mark] || !node.parentElement?.closest(within)) continue
      inDom[mark] ??= Date.now()
      waiting.set(node.parentElement, mark)
    }
  }

  const visible = element => {
    const box = element.getBoundingClientRect()
    return box.bottom > 0 && box.top < innerHeight
      && element.checkVisibility({opacityProperty: true, visibilityProperty: true})
  }

  const frame = () => {
    for (const [element, mark] of waiting) {
      if (onScreen[mark] || !element.isConnected) waiting.delete(element)
      else if (visible(element)) {
        const sizes = performance.getEntries().filter(entry => "transferSize" in entry).map(entry => entry.transferSize)
        onScreen[mark] = {ms: performance.now(), requests: sizes.length, bytes: sizes.reduce((a, b) => a + b, 0)}
      }
    }
    if (waiting.size) requestAnimationFrame(frame)
  }

  window.watcher = new MutationObserver(records => {
    const idle = !waiting.size
    for (const record of records) record.type === "childList" ? record.addedNodes.forEach(scan) : scan(record.target)
    if (idle && waiting.size) requestAnimationFrame(frame)
  })
  watcher.observe(document, {subtree: true, childList: true, characterData: true})
}
