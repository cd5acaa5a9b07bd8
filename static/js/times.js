// Times are drawn here, so that they tick and are in the person's own zone.
const times = (() => {
  const UNITS = [
    [86400, "d"],
    [3600, "h"],
    [60, "m"],
    [1, "s"],
  ];
  const twoDigits = (number) => String(number).padStart(2, "0");

  function duration(milliseconds) {
    const seconds = Math.max(Math.floor(milliseconds / 1000), 0);
    if (seconds < 60) return `${seconds}s`;
    const largest = UNITS.findIndex(([size]) => seconds >= size);
    const [[size, unit], [nextSize, nextUnit]] = UNITS.slice(largest);
    const rest = Math.floor((seconds % size) / nextSize);
    return Math.floor(seconds / size) + unit + (rest ? ` ${rest}${nextUnit}` : "");
  }

  function clock(at, exact) {
    const date = new Date(at);
    const numbers = [date.getHours(), date.getMinutes()];
    if (exact) numbers.push(date.getSeconds());
    const time = numbers.map(twoDigits).join(":");
    if (date.toDateString() === new Date().toDateString()) return time;
    return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${time}`;
  }

  function textOf(element, now) {
    const { at, since, until } = element.dataset;
    if (at) return clock(Number(at), "exact" in element.dataset);
    if (since) return duration(now - since);
    // A countdown rounds up.
    return until > now ? `in ${duration(until - now + 999)}` : "now";
  }

  function fill(within, selector = "time") {
    const now = Date.now();
    for (const element of within.querySelectorAll(selector)) {
      const text = textOf(element, now);
      if (element.textContent !== text) element.textContent = text;
    }
  }

  fill(document);
  setInterval(() => {
    if (!document.hidden) fill(document, "time:not([data-at])");
  }, 1000);
  return { fill };
})();
