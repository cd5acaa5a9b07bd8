// Times are drawn here, so that they tick and are in the person's own zone.
const times = (() => {
  const UNITS = [
    [86400, "d"],
    [3600, "h"],
    [60, "m"],
    [1, "s"],
  ];
  const two = (number) => String(number).padStart(2, "0");

  function duration(milliseconds) {
    const seconds = Math.max(Math.floor(milliseconds / 1000), 0);
    if (seconds < 60) return `${seconds}s`;
    const largest = UNITS.findIndex(([size]) => seconds >= size);
    const [[size, unit], [nextSize, nextUnit]] = UNITS.slice(largest);
    const rest = Math.floor((seconds % size) / nextSize);
    return Math.floor(seconds / size) + unit + (rest ? ` ${rest}${nextUnit}` : "");
  }

  function clock(at, exact) {
    const date = new Date(at),
      time = [date.getHours(), date.getMinutes(), ...(exact ? [date.getSeconds()] : [])].map(two).join(":");
    if (date.toDateString() === new Date().toDateString()) return time;
    return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${time}`;
  }

  function fill(within, selector = "time") {
    const now = Date.now();
    for (const element of within.querySelectorAll(selector)) {
      const { at, since, until } = element.dataset;
      const text = at
        ? clock(+at, "exact" in element.dataset)
        : since
          ? duration(now - since)
          : until > now
            ? `in ${duration(until - now + 999)}`
            : "now";
      if (element.textContent !== text) element.textContent = text;
    }
  }

  fill(document);
  setInterval(() => document.hidden || fill(document, "time:not([data-at])"), 1000);
  return { fill };
})();
