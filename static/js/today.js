// Adds up what was spent since the reader's own midnight. It words the sum as `spend` in usage_labels.py does.
(() => {
  const compact = new Intl.NumberFormat("en-US", {
    notation: "compact",
    maximumSignificantDigits: 3,
    maximumFractionDigits: 1,
    roundingPriority: "lessPrecision",
  });

  function money(dollars) {
    const isSmall = dollars > 0 && dollars < 0.1;
    const digits = isSmall ? 3 : 2;
    const shown = isSmall ? Math.max(dollars, 0.001) : dollars;
    return `$${shown.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
  }

  function spend(cost, estimate, unpricedTokens) {
    if (unpricedTokens && !cost && !estimate) return `${compact.format(unpricedTokens).replace("K", "k")} tokens`;
    return `${estimate ? "~" : ""}${money(cost + estimate)}${unpricedTokens ? "+" : ""}`;
  }

  class TodayTotal extends HTMLElement {
    static observedAttributes = ["data-quarter-hours"];

    connectedCallback() {
      // The total starts again at midnight, whether or not anything is spent.
      this.timer = setInterval(() => this.draw(), 30_000);
    }

    disconnectedCallback() {
      clearInterval(this.timer);
    }

    attributeChangedCallback() {
      this.draw();
    }

    draw() {
      const midnight = new Date().setHours(0, 0, 0, 0);
      const today = JSON.parse(this.dataset.quarterHours).filter(([start]) => start >= midnight);
      const total = (column) => today.reduce((sum, amounts) => sum + amounts[column], 0);
      this.textContent = spend(total(1), total(2), total(3));
    }
  }

  customElements.define("today-total", TodayTotal);
})();
