// The count in the title and icon, and browser notifications.
(() => {
  const icon = document.querySelector("link[rel=icon]"),
    plainIcon = icon.href;
  const told = `sessionsite-told:${document.body.dataset.home}`,
    ask = document.getElementById("ask-to-notify");
  let count = 0,
    waiting = [];

  function showCount() {
    document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
    const badge = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#f0b429"/>
      <text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-weight="700" font-size="22">${Math.min(count, 99)}</text></svg>`;
    const href = count ? `data:image/svg+xml,${encodeURIComponent(badge)}` : plainIcon;
    if (icon.href !== href) icon.href = href;
  }

  // Every tab hears the same news. The first to write it down tells it, and the tag merges any that tie.
  function tell() {
    const known = JSON.parse(localStorage.getItem(told) ?? "[]"),
      fresh = waiting.filter(([id]) => !known.includes(id));
    waiting = [];
    if (!fresh.length) return;
    localStorage.setItem(told, JSON.stringify([...known, ...fresh.map(([id]) => id)].slice(-1000)));
    if ((!document.hidden && document.hasFocus()) || window.Notification?.permission !== "granted") return;
    const [id, text, path] = fresh[0],
      body = fresh.length > 1 ? `${text}, and ${fresh.length - 1} more` : text;
    new Notification("Sessionsite", { body, tag: id }).onclick = () => {
      focus();
      location.assign(path);
    };
  }

  function tellInTurn() {
    // A moment inside the lock lets the other tabs' storage catch up.
    const turn = async () => {
      await new Promise((resolve) => setTimeout(resolve, 50));
      return tell();
    };
    navigator.locks ? navigator.locks.request(told, turn) : tell();
  }

  document.addEventListener("frame", ({ detail }) => {
    if (detail.count === undefined && !detail.title) return;
    count = detail.count ?? count;
    showCount();
    if (detail.notices && waiting.push(...detail.notices) === detail.notices.length) setTimeout(tellInTurn, 500);
  });

  function showPermission() {
    const state = window.Notification?.permission;
    ask.hidden = state !== "default";
    ask.nextElementSibling.textContent =
      {
        default: "",
        granted: "On. This browser tells you while its tab is in the background.",
        denied: "Blocked. Allow notifications in this site's settings in your browser.",
      }[state] ?? "This browser shows notifications only for a site on https or on this machine.";
  }

  if (ask) {
    ask.addEventListener("click", () => Notification.requestPermission().then(showPermission));
    showPermission();
  }
  count = +document.getElementById("count").textContent;
  showCount();
})();
