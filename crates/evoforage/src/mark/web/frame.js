// The user's page, in a frame that runs no script. Its events are heard from out here.

/** @import { App } from "./types.js" */
import { button, fill, h, hue } from "./dom.js";

/** @typedef {{ element: Element, words?: string, after?: number }} Pointed */
/** @typedef {{ element: number, field: number, items: string[], isMarked: boolean }} Lit */

/** A page is laid out at least this wide, since a narrow one hides much, and then shrunk to fit. */
const LAYOUT_WIDTH = 900;
const MIN_SCALE = 0.55;
const LIGHTS = ["data-ef-row", "data-ef-hue", "data-ef-marked"];

/** @type {(element: Element) => number} */
export const numberOf = (element) => Number(element.getAttribute("data-ef"));

/** @type {(node: Node | EventTarget | null | undefined) => Element | null} */
export function numbered(node) {
  const own = /** @type {Node | null | undefined} */ (node);
  const element = own?.nodeType === Node.ELEMENT_NODE ? /** @type {Element} */ (own) : own?.parentElement;
  return element?.closest("[data-ef]") ?? null;
}

/** @type {(text: string | null) => string} */
const collapse = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @type {(element: Element) => Text[]} */
const ownTexts = (element) => /** @type {Text[]} */ ([...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE));

/** Whether the arrow keys stop at it. @type {(element: Element) => boolean} */
const isStop = (element) =>
  (element.localName === "img" || ownTexts(element).some((text) => text.data.trim())) && element.checkVisibility();

/**
 * Where a value stands in an element that holds more.
 * @type {(element: Element, value: string) => Range | null}
 */
function rangeOf(element, value) {
  const words = new RegExp(value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
  const texts = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const found = words.exec(texts.currentNode.nodeValue ?? "");
    if (found) {
      const range = element.ownerDocument.createRange();
      range.setStart(texts.currentNode, found.index);
      range.setEnd(texts.currentNode, found.index + found[0].length);
      return range;
    }
  }
  return null;
}

export class Frame {
  page = -1;
  /** @type {Map<number, Element>} */
  #elements = new Map();
  /** @type {Element | null} */
  #cursor = null;
  /** @type {{ rows: number[], values: Lit[] }} */
  #lights = { rows: [], values: [] };
  #scale = 1;
  #loaded = Promise.resolve();
  #loads = 0;
  #frame = h("iframe", { sandbox: "allow-same-origin", title: "Your page" });
  stage = h("div", { class: "stage" }, this.#frame);
  plain = button("Plain", () => this.#togglePlain(), { "aria-pressed": "false", title: "Drop the page's styles, to see what they hide" });

  /**
   * @param {App} app
   * @param {(pointed: Pointed) => unknown} [onPoint] without it, the page is only to be read
   */
  constructor(app, onPoint) {
    this.app = app;
    this.onPoint = onPoint;
    new ResizeObserver(() => this.#fit()).observe(this.stage);
  }

  get #document() {
    return /** @type {Document} */ (this.#frame.contentDocument);
  }

  /** Resolves once the page's elements are there. */
  open(/** @type {number} */ page) {
    if (page !== this.page) {
      this.page = page;
      this.#load();
    }
    return this.#loaded;
  }

  #togglePlain() {
    this.plain.ariaPressed = String(this.plain.ariaPressed !== "true");
    this.#load();
  }

  #load() {
    const [load, hadFocus] = [++this.#loads, document.activeElement === this.#frame];
    const address = `${this.plain.ariaPressed === "true" ? "plain" : "page"}/${this.page}`;
    // A new frame adds nothing to the browser's history.
    this.#frame = /** @type {HTMLIFrameElement} */ (this.#frame.cloneNode());
    this.#frame.src = address;
    this.#frame.removeAttribute("data-page");
    this.#elements = new Map();
    this.#cursor = null;
    fill(this.stage, this.#frame);
    // `load` would wait for every image.
    const isParsed = () => this.#document?.URL.endsWith(address) && this.#document.readyState !== "loading";
    this.#loaded = (async () => {
      while (load === this.#loads && !isParsed()) await new Promise((resume) => setTimeout(resume, 10));
      if (load !== this.#loads) return;
      this.#adopt();
      if (hadFocus) this.focus();
    })();
  }

  #adopt() {
    const page = this.#document;
    for (const element of page.querySelectorAll("[data-ef]")) {
      if (!this.#elements.has(numberOf(element))) this.#elements.set(numberOf(element), element);
    }
    for (const kind of ["click", "auxclick", "dragstart"]) page.addEventListener(kind, (event) => event.preventDefault());
    page.addEventListener("mousedown", (event) => numbered(event.target)?.localName === "select" && event.preventDefault());
    if (this.onPoint) {
      page.addEventListener("mouseover", (event) => numbered(event.target)?.setAttribute("data-ef-hover", ""));
      page.addEventListener("mouseout", (event) => numbered(event.target)?.removeAttribute("data-ef-hover"));
      page.addEventListener("click", (event) => this.#click(event));
      page.addEventListener("keydown", (event) => this.#move(event));
    }
    page.addEventListener("keydown", this.app.onKey);
    this.#frame.addEventListener("load", () => this.#fit());
    this.#fit();
    this.light(this.#lights);
    this.#frame.dataset.page = String(this.page);
  }

  #fit() {
    const { clientWidth, clientHeight } = this.stage;
    const resize = (/** @type {number} */ width) => {
      this.#scale = Math.min(1, Math.max(MIN_SCALE, clientWidth / width));
      Object.assign(this.#frame.style, {
        width: `${clientWidth / this.#scale}px`,
        height: `${clientHeight / this.#scale}px`,
        transform: `scale(${this.#scale})`,
      });
    };
    resize(LAYOUT_WIDTH);
    const root = this.#document?.scrollingElement;
    if (root && root.scrollWidth > root.clientWidth) resize(root.scrollWidth + 20);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const selection = this.#document.getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
    const words = collapse(selection?.toString() ?? "") && collapse(range?.toString() ?? "");
    const element = numbered(words ? range?.commonAncestorContainer : event.target);
    if (!element || !this.onPoint) return;
    const clicked = this.#document.caretPositionFromPoint?.(event.x, event.y)?.offsetNode;
    const text = words ? range?.startContainer : clicked;
    // The last element that starts before the text tells which of several lines is meant.
    const isBefore = (/** @type {Element} */ inner) => text && inner.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_FOLLOWING;
    const before = element.contains(text ?? null) ? [...element.querySelectorAll("[data-ef]")].findLast(isBefore) : null;
    // In an element of many lines, a click means its own.
    const isLine = !words && text?.parentNode === element && text.nodeType === Node.TEXT_NODE && element.querySelectorAll(":scope > br").length > 2;
    this.setCursor(element, false);
    this.onPoint({ element, words: isLine ? collapse(text.nodeValue) : words, after: before ? numberOf(before) : undefined });
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const from = this.#cursor;
    /** @type {Record<string, () => unknown>} */
    const moves = {
      ArrowDown: () => this.find(isStop),
      ArrowUp: () => this.find(isStop, true),
      ArrowLeft: () => this.setCursor(numbered(from?.parentElement) ?? from),
      ArrowRight: () => this.setCursor(from?.querySelector("[data-ef]") ?? from),
      Enter: () => from && this.onPoint?.({ element: from }),
    };
    if (Object.hasOwn(moves, event.key) && !event.altKey) {
      event.preventDefault();
      moves[event.key]();
    }
  }

  /** Moves the cursor to the next element that passes a test, going round. Says whether there is one. */
  find(/** @type {(element: Element) => boolean} */ test, isBackwards = false) {
    const all = [...this.#elements.values()];
    if (isBackwards) all.reverse();
    const at = this.#cursor ? all.indexOf(this.#cursor) + 1 : 0;
    const found = [...all.slice(at), ...all.slice(0, at)].find(test);
    if (found) this.setCursor(found);
    return Boolean(found);
  }

  findText(/** @type {string} */ text) {
    const has = (/** @type {Element} */ element) => collapse(element.textContent).toLowerCase().includes(collapse(text).toLowerCase());
    return this.find((element) => element.checkVisibility() && has(element) && ![...element.children].some(has));
  }

  setCursor(/** @type {Element | null | undefined} */ element, scrolls = true) {
    this.#cursor?.removeAttribute("data-ef-cursor");
    this.#cursor = element ?? null;
    element?.setAttribute("data-ef-cursor", "");
    if (!element || !scrolls) return;
    const { top, bottom } = element.getBoundingClientRect();
    const isSeen = top >= 0 && bottom <= this.#frame.clientHeight;
    element.scrollIntoView({ block: isSeen ? "nearest" : bottom - top > this.#frame.clientHeight ? "start" : "center", inline: "nearest" });
  }

  /** Puts the cursor on the first of the elements that can be seen, and says whether one can. */
  reveal(/** @type {number[]} */ numbers) {
    const shown = numbers.map((number) => this.#elements.get(number)).find((element) => element?.checkVisibility());
    this.setCursor(shown);
    return Boolean(shown);
  }

  focus() {
    this.#frame.focus();
    this.#frame.contentWindow?.focus();
  }

  /** Where an element is in our own window. */
  box(/** @type {Element} */ element) {
    const [own, stage] = [element.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    const top = Math.max(0, own.top) * this.#scale;
    return new DOMRect(stage.x + own.x * this.#scale, stage.y + top, own.width * this.#scale, Math.min(200, own.bottom * this.#scale - top));
  }

  /** Lights up the records and the values of the open page. */
  light(/** @type {{ rows: number[], values: Lit[] }} */ lights) {
    this.#lights = lights;
    if (this.#elements.size === 0) return;
    const view = /** @type {Window & typeof globalThis} */ (this.#frame.contentWindow);
    for (const element of this.#document.querySelectorAll(LIGHTS.map((name) => `[${name}]`).join())) {
      for (const name of LIGHTS) element.removeAttribute(name);
    }
    view.CSS.highlights?.clear();
    for (const row of lights.rows) this.#elements.get(row)?.setAttribute("data-ef-row", "");
    for (const { element: number, field, items, isMarked } of lights.values) {
      const element = this.#elements.get(number);
      if (!element) continue;
      const isWhole = items.includes(collapse(element.textContent));
      const ranges = isWhole || !view.Highlight ? [] : items.filter((item) => item.length < 500).flatMap((item) => rangeOf(element, item) ?? []);
      if (ranges.length > 0) {
        const name = `ef-${hue(field)}`;
        const highlight = view.CSS.highlights.get(name) ?? new view.Highlight();
        for (const range of ranges) highlight.add(range);
        view.CSS.highlights.set(name, highlight);
      } else if (isWhole || !element.hasAttribute("data-ef-hue")) {
        element.setAttribute("data-ef-hue", String(hue(field)));
        element.toggleAttribute("data-ef-marked", isMarked);
      }
    }
  }
}
