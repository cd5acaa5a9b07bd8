// The count in the title and icon, and browser notifications.
(() => {
  const PERMISSION_TEXTS = {
    default: "",
    granted: "On. This browser tells you while its tab is in the background.",
    denied: "Blocked. Allow notifications in this site's settings in your browser.",
  };
  const UNSUPPORTED_TEXT = "This browser shows notifications only for a site on https or on this machine.";
  const icon = document.querySelector("link[rel=icon]");
  const plainIcon = icon.href;
  const storageName = `sessionsite-notified:${document.body.dataset.home}`;
  const permissionButton = document.getElementById("ask-to-notify");
  let count = Number(document.getElementById("count").textContent);
  let queued = [];

  function iconWithCount() {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
      <rect width="32" height="32" rx="7" fill="#f0b429"/>
      <text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-weight="700"
      font-size="22">${Math.min(count, 99)}</text></svg>`;
    return `data:image/svg+xml,${encodeURIComponent(svg)}`;
  }

  function showCount() {
    document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
    const href = count ? iconWithCount() : plainIcon;
    if (icon.href !== href) icon.href = href;
  }

  // Every tab gets the same notices. The first tab to record one shows it, and the tag merges any that tie.
  function notify() {
    const notifiedIds = JSON.parse(localStorage.getItem(storageName) ?? "[]");
    const notices = queued.filter(([id]) => !notifiedIds.includes(id));
    queued = [];
    if (!notices.length) return;
    notifiedIds.push(...notices.map(([id]) => id));
    localStorage.setItem(storageName, JSON.stringify(notifiedIds.slice(-1000)));
    const isWatched = !document.hidden && document.hasFocus();
    if (isWatched || window.Notification?.permission !== "granted") return;
    const [id, text, path] = notices[0];
    const body = notices.length > 1 ? `${text}, and ${notices.length - 1} more` : text;
    new Notification("Sessionsite", { body, tag: id }).onclick = () => {
      focus();
      location.assign(path);
    };
  }

  function notifyUnderLock() {
    if (!navigator.locks) return notify();
    navigator.locks.request(storageName, async () => {
      // What the last tab stored takes a moment to reach this one.
      await new Promise((resolve) => setTimeout(resolve, 50));
      notify();
    });
  }

  document.addEventListener("frame", ({ detail: frame }) => {
    if (frame.count === undefined && !frame.title) return;
    count = frame.count ?? count;
    showCount();
    if (!frame.notices) return;
    // Notices that come within half a second make one notification.
    if (!queued.length) setTimeout(notifyUnderLock, 500);
    queued.push(...frame.notices);
  });

  function showPermission() {
    const permission = window.Notification?.permission;
    permissionButton.hidden = permission !== "default";
    permissionButton.nextElementSibling.textContent = PERMISSION_TEXTS[permission] ?? UNSUPPORTED_TEXT;
  }

  if (permissionButton) {
    permissionButton.addEventListener("click", () => Notification.requestPermission().then(showPermission));
    showPermission();
  }
  showCount();
})();
