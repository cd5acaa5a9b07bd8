// Fetches a file's diffs when they come into view, and again when the file has been edited further.
(() => {
  const files = document.querySelector(".file-diffs");
  if (!files) return;
  // The address from which each element's content came. It changes with each edit.
  const loaded = new WeakMap();

  async function load(element) {
    const address = element.dataset.diffs;
    if (loaded.get(element) === address) return;
    loaded.set(element, address);
    const response = await fetch(address).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => null) : null;
    if (loaded.get(element) !== address) return;
    if (html === null) {
      loaded.delete(element);
      element.innerHTML = '<p class="remark">The diff could not be fetched. Reload the page to try again.</p>';
    } else {
      element.innerHTML = html;
      times.fill(element);
    }
  }

  function loadVisible(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.open) load(target.lastElementChild);
    }
  }

  const observer = new IntersectionObserver(loadVisible, { rootMargin: "600px", scrollMargin: "600px" });

  // Observing an element anew makes the observer report on it at once.
  function watch(file) {
    observer.unobserve(file);
    observer.observe(file);
  }

  function onChange(records) {
    for (const { type, target, addedNodes, removedNodes } of records) {
      if (type === "attributes") watch(target.closest(".diff"));
      if (target !== files) continue;
      for (const file of removedNodes) observer.unobserve(file);
      for (const file of addedNodes) watch(file);
    }
  }

  function showFile(hash) {
    const file = hash.startsWith("#file-") && document.getElementById(hash.slice(1));
    if (!file) return;
    file.open = true;
    file.scrollIntoView();
  }

  for (const file of files.children) {
    const element = file.lastElementChild;
    if (element.childElementCount) loaded.set(element, element.dataset.diffs);
    observer.observe(file);
  }
  new MutationObserver(onChange).observe(files, {
    subtree: true,
    childList: true,
    attributeFilter: ["data-diffs", "open"],
  });
  document.querySelector(".file-list").addEventListener("click", ({ target }) => {
    showFile(target.closest("a")?.hash ?? "");
  });
  showFile(location.hash);
})();
