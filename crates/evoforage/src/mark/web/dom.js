// Builds the page's elements. A string always becomes text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

const HUES = 6;

/**
 * An attribute that starts with `on` is a listener, and one that is false or null is left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children. If one of them had the focus, its successor with the same `data-key` gets it.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const key = element.contains(focused) && focused?.getAttribute("data-key");
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  if (key) /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}

/** @type {(label: string, onclick: () => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes = {}) => h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(field: number) => number} */
export const hue = (field) => field % HUES;

/** @type {(name: string, field: number) => HTMLElement} */
export const fieldName = (name, field) => h("b", { class: "name clip", "data-hue": hue(field), title: name }, name);

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string, most?: number) => string} */
export const quote = (text, most = 60) => `“${text.length > most ? `${text.slice(0, most - 1)}…` : text}”`;

/** @type {(error: unknown) => string} */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^(the|this|that|there|type|another|no|nothing|values|bad) /, (word) => word[0].toUpperCase() + word.slice(1));
}

/** @type {(texts: string[]) => HTMLElement[]} */
export const warnings = (texts) => texts.map((text) => h("p", { class: "notice warning" }, sentence(text)));

/** @type {(title: string, ...steps: string[]) => HTMLElement} */
export const emptyState = (title, ...steps) =>
  h("div", { class: "empty" }, h("h2", {}, title), h("ol", {}, ...steps.map((step) => h("li", {}, step))));

/**
 * Opens a form in the dialog. It stays open, and shows the error, if `submit` throws.
 * @param {{ title: string, submit: (by: HTMLButtonElement | null) => Promise<unknown>, beside?: DOMRect }} options
 * @param {Child[]} children
 */
export function openForm({ title, submit, beside }, ...children) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const problem = h("p", { class: "problem", role: "alert" });
  let isBusy = false;
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await submit(/** @type {HTMLButtonElement | null} */ (event.submitter));
      if (form.isConnected) dialog.close();
    } catch (error) {
      problem.textContent = sentence(error);
    }
    isBusy = false;
  };
  const form = h("form", { onsubmit, autocomplete: "off" }, ...children, problem);
  dialog.close();
  dialog.ariaLabel = title;
  dialog.onmousedown = (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (event.x < left || event.x > right || event.y < top || event.y > bottom) dialog.close();
  };
  fill(dialog, form);
  dialog.style.margin = "";
  dialog.showModal();
  if (beside) {
    const { width, height } = dialog.getBoundingClientRect();
    const top = beside.bottom + height + 16 < innerHeight ? beside.bottom + 8 : beside.top - height - 8;
    dialog.style.margin = `${Math.max(8, top)}px 0 0 ${Math.max(8, Math.min(beside.left, innerWidth - width - 8))}px`;
  }
  return form;
}

export const closeForm = () => /** @type {HTMLDialogElement} */ (byId("dialog")).close();

/** The last line of a form. Enter presses its first button. */
export const formButtons = (/** @type {string} */ verb, /** @type {Child[]} */ ...others) =>
  h("div", { class: "bar wrap" }, h("button", { class: "primary" }, verb), ...others, h("span", { class: "grow" }), button("Cancel", closeForm));

/**
 * The part of a long list that is drawn. It moves to hold what is chosen.
 */
export class Stretch {
  static SIZE = 200;
  start = 0;

  /** Says whether it had to move. */
  include(/** @type {number} */ index) {
    const isOutside = index < this.start || index >= this.start + Stretch.SIZE;
    if (isOutside) this.start = Math.max(0, index - Stretch.SIZE / 2);
    return isOutside;
  }

  /** The indices to draw of `count` items. */
  indices(/** @type {number} */ count) {
    this.start = Math.max(0, Math.min(this.start, count - Stretch.SIZE));
    return Array.from({ length: Math.min(count, Stretch.SIZE) }, (_, index) => this.start + index);
  }

  /** The buttons that go before and after them. `show` is given the index to move to. */
  buttons(/** @type {number} */ count, /** @type {(index: number) => void} */ show) {
    const [start, end] = [this.start, this.start + Stretch.SIZE];
    return [
      start > 0 && button(`${start} earlier`, () => show(start - 1), { class: "more" }),
      end < count && button(`${count - end} more`, () => show(end), { class: "more" }),
    ];
  }
}
