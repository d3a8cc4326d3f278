// The table of records, in which one cell is chosen.

/** @import { App, Cell, RecordsView, Row } from "./types.js" */
import { Stretch, button, fieldName, fill, h, hue } from "./dom.js";

/** @typedef {{ row: number, field: number }} At */

const COLUMN_WIDTH = 110;
const SHOWN_CHARS = 300;

/** @type {(cell: Cell) => string} */
export const textOf = (cell) => (cell.items.length === 0 && cell.wanted ? cell.wanted : cell.items).join(" | ");

export class Table {
  element = h("div", { class: "scroll" });
  /** @type {At | null} */
  chosen = null;
  /** @type {RecordsView | null} */
  #view = null;
  #stretch = new Stretch();

  /**
   * @param {App} app
   * @param {{ choose: (at: At) => unknown, correct: () => unknown }} listener
   */
  constructor(app, listener) {
    this.app = app;
    this.listener = listener;
    this.element.addEventListener("keydown", (event) => this.#move(event));
  }

  /** @param {RecordsView} view */
  show(view) {
    this.#view = view;
    const hasPages = view.pages.length > 1;
    const head = h(
      "tr",
      {},
      h("th", { class: "number", "aria-label": "Row" }),
      h("th", { class: "verdict", "aria-label": "Right or wrong" }),
      ...view.fields.map((field, index) => h("th", {}, fieldName(field.name, index))),
      hasPages && h("th", { class: "page" }, "page"),
    );
    const rows = this.#stretch.indices(view.rows.length).map((index) => this.#row(view, view.rows[index], index));
    const table = h("table", { role: "grid", "aria-label": "Records" }, h("thead", {}, head), h("tbody", {}, ...rows));
    table.style.minWidth = `${(view.fields.length + 1) * COLUMN_WIDTH}px`;
    const [earlier, later] = this.#stretch.buttons(view.rows.length, (row) => this.listener.choose({ row, field: this.chosen?.field ?? 0 }));
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, earlier, table, later);
    this.#paint();
    if (hadFocus) this.focus();
  }

  /** @type {(view: RecordsView, row: Row, index: number) => HTMLElement} */
  #row = (view, row, index) => {
    const { app, listener } = this;
    /** @type {(label: string, title: string, act: () => unknown, kind?: string) => HTMLElement} */
    const quick = (label, title, act, kind = "") => button(label, act, { class: `quiet ${kind}`, title, "aria-label": title, tabindex: -1 });
    /** @type {(cell: Cell, field: number) => HTMLElement} */
    const cell = (cell, field) =>
      h(
        "td",
        {
          class: cell.wanted ? "wrong" : cell.isMarked && "marked",
          "data-hue": hue(field),
          "data-field": field,
          tabindex: -1,
          onclick: (/** @type {Event} */ event) => event.target instanceof HTMLButtonElement || listener.choose({ row: index, field }),
          ondblclick: listener.correct,
        },
        h("span", {}, textOf(cell).slice(0, SHOWN_CHARS)),
        cell.items.length > 0 && quick("✕", "Not a value", () => app.change({ type: "clear", row: index, field: view.fields[field].name }), "clear"),
      );
    const right = quick("✓", "This row is right", () => app.change({ type: "confirm", row: index }));
    right.ariaPressed = String(row.cells.every((own) => own.isMarked));
    const name = view.pages[row.page];
    return h(
      "tr",
      { "data-row": index, class: row.isRefused ? "refused" : view.questions[0]?.row === index && "asked" },
      h("td", { class: "number" }, String(index + 1)),
      h("td", { class: "verdict" }, right, quick("✕", "Refuse this row", () => app.change({ type: "refuse", row: index }))),
      ...row.cells.map(cell),
      view.pages.length > 1 && h("td", { class: "page", title: name }, name.replace(/\/$/, "").split("/").at(-1)),
    );
  };

  /** @param {At | null} at */
  choose(at) {
    this.chosen = at;
    if (at && this.#stretch.include(at.row) && this.#view) this.show(this.#view);
    this.#paint();
    if (at) this.#cell()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  focus() {
    this.#cell()?.focus({ preventScroll: true });
  }

  /** The chosen cell, or else the first. @returns {HTMLElement | null} */
  #cell() {
    const { chosen } = this;
    return this.element.querySelector(chosen ? `[data-row="${chosen.row}"] > [data-field="${chosen.field}"]` : "[data-field]");
  }

  #paint() {
    const [old, cell] = [this.element.querySelector("td[tabindex='0']"), this.#cell()];
    old?.setAttribute("tabindex", "-1");
    old?.removeAttribute("aria-selected");
    old?.parentElement?.classList.remove("current");
    cell?.setAttribute("tabindex", "0");
    if (!this.chosen) return;
    cell?.setAttribute("aria-selected", "true");
    cell?.parentElement?.classList.add("current");
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    if (!this.#view || !(event.target instanceof HTMLTableCellElement)) return;
    const { rows, fields } = this.#view;
    /** @type {Record<string, [number, number] | undefined>} */
    const steps = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-10, 0],
      PageDown: [10, 0],
      Home: [-Infinity, 0],
      End: [Infinity, 0],
      Enter: [0, 0],
    };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    const within = (/** @type {number} */ index, /** @type {unknown[]} */ all) => Math.max(0, Math.min(all.length - 1, index));
    const at = this.chosen && { row: within(this.chosen.row + step[0], rows), field: within(this.chosen.field + step[1], fields) };
    this.listener.choose(at ?? { row: this.#stretch.start, field: 0 });
    this.focus();
    if (event.key === "Enter") this.listener.correct();
  }
}
