// Runs before a page's own scripts: tells when the page has settled, and writes it out.
(() => {
  // A short timer set up to this long after loading may still bring the content. Later ones are clocks and carousels.
  const EARLY_MS = 1000;
  const LONGEST_TIMER_MS = 2000;
  // An interval timer that is still running after this long is a clock too.
  const LONGEST_POLLING_MS = 3000;

  const now = performance.now.bind(performance);
  const address = location.href;
  let loaded = Infinity;
  addEventListener("load", () => {
    loaded = now();
  });
  let changed = now();
  new MutationObserver(() => {
    changed = now();
  }).observe(document, { childList: true, characterData: true, subtree: true });

  /** @type {Set<number>} the timers that are waited for */
  const timers = new Set();
  const { setTimeout, setInterval, clearTimeout } = window;
  window.setTimeout = (action, delay = 0, ...rest) => {
    const id = setTimeout(action, delay, ...rest);
    if (now() - loaded < EARLY_MS && !(delay > LONGEST_TIMER_MS)) {
      timers.add(id);
      // Of two timers with one delay, the later one fires later.
      setTimeout(() => {
        if (timers.delete(id)) changed = now();
      }, delay);
    }
    return id;
  };
  window.setInterval = (action, delay = 0, ...rest) => {
    const id = setInterval(action, delay, ...rest);
    if (now() - loaded < EARLY_MS && !(delay > LONGEST_TIMER_MS)) {
      timers.add(id);
      setTimeout(() => timers.delete(id), LONGEST_POLLING_MS);
    }
    return id;
  };
  // Either function ends either kind of timer.
  window.clearTimeout = window.clearInterval = (id = 0) => {
    if (timers.delete(id)) changed = now();
    clearTimeout(id);
  };

  /** Moves what web components show into the document, where it is written out.
   * @param {ParentNode} root */
  const openShadows = (root) => {
    for (const host of root.querySelectorAll("*")) {
      if (host.shadowRoot) {
        openShadows(host.shadowRoot);
        host.prepend(...host.shadowRoot.childNodes);
      }
    }
  };

  Object.defineProperty(window, "__evoforage", {
    value: Object.freeze({
      /** @param {number} quietMs @returns {boolean} */
      isStill: (quietMs) =>
        document.readyState === "complete" && timers.size === 0 && now() - changed >= quietMs,

      /** @param {number} limit @returns {string | false} false if it is longer than the limit */
      html: (limit) => {
        openShadows(document);
        // A router has changed the address, against which the links resolve.
        if (location.href !== address && !document.querySelector("base[href]")) {
          const base = document.createElement("base");
          base.href = location.href;
          document.head?.prepend(base);
        }
        const html = "<!DOCTYPE html>" + document.documentElement.outerHTML;
        return html.length <= limit && html.toWellFormed();
      },
    }),
  });
})();
