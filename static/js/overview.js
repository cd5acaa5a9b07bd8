// The overview's reply boxes, and holding its running trees still while the person points at one.
window.overview = (() => {
  const AIMING_MS = 1500;
  const running = document.getElementById("roots-active");
  let aimingTimer = null;

  function sortRunning() {
    aimingTimer = null;
    const sorted = [...running.children].sort((a, b) => (a.dataset.order < b.dataset.order ? -1 : 1));
    for (const [index, tree] of sorted.entries()) {
      const misplaced = running.children[index];
      if (misplaced !== tree) (running.moveBefore ?? running.insertBefore).call(running, tree, misplaced);
    }
  }

  function onAim() {
    clearTimeout(aimingTimer);
    aimingTimer = setTimeout(sortRunning, AIMING_MS);
  }

  // A tree that begins or ceases to need the person changes its place only once the pointer has rested.
  const postponesMove = (element, slot) => aimingTimer !== null && slot === running && element.parentElement === slot;

  function toggleReply(button) {
    const opens = button.getAttribute("aria-expanded") !== "true";
    button.setAttribute("aria-expanded", opens);
    if (opens) button.parentElement.querySelector("textarea").focus();
  }

  running.addEventListener("pointermove", onAim);
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".opens-reply")) toggleReply(target);
  });
  return { postponesMove };
})();
