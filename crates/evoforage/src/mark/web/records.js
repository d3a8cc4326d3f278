// The screen for records: a page on the left, and the table on the right.

/** @import { Action, App, RecordsView, Screen } from "./types.js" */
/** @import { At } from "./table.js" */
import { choose } from "./chooser.js";
import { button, emptyState, fieldName, fill, formButtons, h, openForm, plural, quote, warnings } from "./dom.js";
import { fieldList } from "./fields.js";
import { Frame } from "./frame.js";
import { Table, textOf } from "./table.js";

/** @type {Screen<RecordsView>["help"]} */
const HELP = [
  ["P, T", "go to the page, or to the table"],
  ["/", "find words on the page"],
  ["↑ ↓ ← →", "on the page: the previous or next value, a wider or narrower element"],
  ["Enter", "on the page: mark it. In the table: correct the cell"],
  ["[ ]", "the previous or next page"],
  ["N", "show what it asks about"],
  ["Y, X", "the chosen row is right; refuse it"],
  ["Delete", "the chosen cell holds no value"],
  ["V", "type the chosen cell's value"],
];

/** @type {(app: App) => Screen<RecordsView>} */
export function recordsScreen(app) {
  /** @type {RecordsView} */
  let view;
  /** The cell that the next click on the page corrects. @type {At | null} */
  let target = null;
  let isHidden = false;

  /** @type {Frame} */
  const frame = new Frame(app, (pointed) => choose({ app, frame, view, target, mark }, pointed).catch(app.fail));
  const table = new Table(app, { choose: chooseCell, correct });
  /** @type {HTMLSelectElement} */
  const pages = h("select", { class: "grow", "aria-label": "Page", onchange: () => openPage(pages.selectedIndex) });
  const search = h("input", { type: "search", size: 14, placeholder: "Find ( / )", "aria-label": "Find on the page", onkeydown: find });
  const [top, bottom] = [h("div"), h("div")];
  const empty = emptyState(
    "Click a value on the page",
    "Click a title, a price or a link, or select some words. Give the field a name.",
    "Click the other values of the same row. Whatever is like them lights up, and the table fills.",
    "Check the rows that it asks about. Correct a wrong cell, or refuse a wrong row.",
  );
  const turn = (/** @type {number} */ step) => openPage((frame.page + step + view.pages.length) % view.pages.length);
  const turners = [button("‹", () => turn(-1), { "aria-label": "Previous page" }), button("›", () => turn(1), { "aria-label": "Next page" })];
  fill(app.source, h("div", { class: "bar" }, ...turners, pages, search, frame.plain), frame.stage);
  fill(app.result, top, empty, table.element, bottom);

  /** @param {KeyboardEvent} event */
  function find(event) {
    if (event.key !== "Enter" || !search.value.trim()) return;
    event.preventDefault();
    const isFound = frame.findText(search.value);
    app.fail(isFound ? null : `This page does not show ${quote(search.value)}.`);
    if (isFound) frame.focus();
  }

  /** @param {number} page */
  function openPage(page) {
    if (target && view.rows[target.row].page !== page) aim(null);
    pages.selectedIndex = page;
    const opened = frame.open(page);
    const rows = view.rows.filter((row) => row.page === page);
    frame.light({
      rows: rows.flatMap((row) => row.element ?? []),
      values: rows.flatMap((row) => row.cells.flatMap((cell, field) => cell.elements.map((element) => ({ ...cell, element, field })))),
    });
    return opened;
  }

  /** @param {At} at */
  async function chooseCell(at) {
    const row = view.rows[at.row];
    const cell = row.cells[at.field];
    table.choose(at);
    isHidden = false;
    aim(null);
    await openPage(row.page);
    if (table.chosen !== at || frame.reveal(cell.elements)) return;
    frame.reveal([...(row.element === null ? [] : [row.element]), ...row.cells.flatMap((other) => other.elements)]);
    isHidden = cell.items.length > 0;
    drawPanels();
  }

  /** @param {At | null} at */
  function aim(at) {
    target = at;
    drawPanels();
  }

  async function correct() {
    if (!table.chosen) return;
    aim(table.chosen);
    await openPage(view.rows[table.chosen.row].page);
    frame.focus();
  }

  /** @param {Action} action */
  async function mark(action) {
    await app.tryChange(action);
    // Closing the form gives the focus back to the frame, and the keys go on from the marked element.
    frame.reveal(typeof action.element === "number" ? [action.element] : []);
  }

  /** For a value that the page does not show, such as one in its `<meta>` or JSON. */
  function type() {
    if (!table.chosen) return;
    const { row, field } = table.chosen;
    const { name, isList } = view.fields[field];
    const value = h("input", { name: "value", class: "grow", value: isList ? "" : textOf(view.rows[row].cells[field]) });
    const submit = () => app.tryChange({ type: "mark", page: view.rows[row].page, value: value.value, field: name, row });
    const hint = h("p", { class: "faint" }, "It must stand in the page: in its text, an attribute or its JSON.");
    openForm({ title: `Type ${name}`, submit }, h("label", {}, h("span", { class: "clip" }, name), value), hint, formButtons(isList ? "Add" : "Mark"));
    value.select();
  }

  async function showQuestion() {
    const asked = view.questions.at(0);
    if (!asked) return;
    if (asked.row === null) return openPage(asked.page);
    await chooseCell({ row: asked.row, field: asked.field });
    table.focus();
  }

  /** Answers, and goes on to the next question. @param {Action} action */
  const answer = async (action) => (await app.change(action)) && showQuestion();

  /** Acts on the chosen cell. @param {string} type */
  function judge(type) {
    if (!table.chosen) return;
    const { row, field } = table.chosen;
    const action = { type, row, field: view.fields[field].name };
    return view.questions[0]?.row === row ? answer(action) : app.change(action);
  }

  function question() {
    if (target) {
      const text = h("span", { class: "grow" }, "Click the right ", fieldName(view.fields[target.field].name, target.field), " on the page, or select its words.");
      return h("div", { class: "notice aim" }, text, button("Cancel", () => aim(null)));
    }
    const asked = view.questions.at(0);
    if (!asked) return h("p", { class: "notice faint" }, "No row is in doubt. Look for values that are not lit, and click them.");
    const { page, row, field, isSlight } = asked;
    const show = button("Show", showQuestion, { class: "primary", title: "Show it (N)" });
    if (row === null) {
      const text = h("span", { class: "grow" }, `${view.pages[page]} gives no row. If it has one, click its values.`);
      return h("div", { class: "notice ask" }, text, show, button("It has none", () => answer({ type: "refusePage", page })));
    }
    const value = textOf(view.rows[row].cells[field]);
    const name = fieldName(view.fields[field].name, field);
    const lead = isSlight ? "No row stands out. To be surer: is" : "Is";
    const text = h("span", { class: "grow" }, `${lead} row ${row + 1} right? Its `, name, ` is ${value ? quote(value, 40) : "empty"}.`);
    return h("div", { class: isSlight ? "notice faint" : "notice ask" }, text, show, button("Yes", () => answer({ type: "confirm", row })));
  }

  /** @param {At} at */
  function detail({ row, field }) {
    const { cells, marked } = view.rows[row];
    const { items, wanted } = cells[field];
    const said = wanted && (wanted.length > 0 ? ` You marked ${quote(wanted.join(" | "))}.` : " You said that there is none.");
    const remark = h("span", { class: "faint" }, said, isHidden && " It is read from a hidden part of the page; try Plain.");
    return h(
      "div",
      { class: "detail" },
      h("p", {}, fieldName(view.fields[field].name, field), " ", items.join(" | ") || h("i", { class: "faint" }, "empty"), remark),
      h(
        "div",
        { class: "bar wrap" },
        button("Correct", correct, { title: "Point at the right value (Enter)" }),
        button("Type…", type, { title: "Type the right value (V)" }),
        button("Not a value", () => judge("clear"), { title: "The row has no such value (Delete)", disabled: items.length === 0 && !wanted }),
        button("Row is right", () => judge("confirm"), { title: "(Y)" }),
        button("Refuse row", () => judge("refuse"), { title: "(X)" }),
        marked !== null && button("Forget", () => app.change({ type: "forget", marked }), { title: "Take back the marks of this row" }),
      ),
    );
  }

  function refused() {
    /** @param {RecordsView["refused"][number]} row */
    const line = ({ marked, page, values }) =>
      h(
        "div",
        { class: "bar" },
        h("span", { class: "grow clip" }, values.join(" · ") || `all of ${view.pages[page]}`),
        button("Take back", () => app.change({ type: "forget", marked }), { class: "quiet", "data-key": `refused ${marked}` }),
      );
    const open = Boolean(bottom.querySelector("details[open]"));
    return h("details", { open }, h("summary", { "data-key": "refused" }, `${view.refused.length} refused`), ...view.refused.map(line));
  }

  function drawPanels() {
    const hasFields = view.fields.length > 0;
    const rows = view.rows.filter((row) => row.cells.some((cell) => cell.items.length > 0));
    const sample = view.pageCount > view.pages.length ? `, a sample of ${view.pageCount}` : "";
    const summary = `${plural(rows.length, "row")} from ${new Set(rows.map((row) => row.page)).size} of ${plural(view.pages.length, "page")}${sample}`;
    empty.hidden = hasFields;
    table.element.hidden = !hasFields;
    fill(top, ...(hasFields ? [fieldList(app, view.fields, view.frame, summary), question()] : []), ...warnings(view.warnings));
    fill(bottom, view.refused.length > 0 && refused(), table.chosen && detail(table.chosen));
  }

  return {
    help: HELP,
    keys: {
      p: () => frame.focus(),
      t: () => table.focus(),
      "/": () => search.select(),
      "[": () => turn(-1),
      "]": () => turn(1),
      n: showQuestion,
      y: () => judge("confirm"),
      x: () => judge("refuse"),
      v: type,
      Delete: () => judge("clear"),
      Backspace: () => judge("clear"),
      Escape: () => aim(null),
    },
    show(next) {
      const { chosen } = table;
      const old = chosen && view.rows[chosen.row];
      // The chosen row is looked for again, since the rows before it may have come or gone.
      const row = old ? next.rows.findIndex((own) => own.page === old.page && own.element === old.element) : -1;
      const stays = old && next.rows[chosen.row]?.page === old.page && next.rows[chosen.row].element === old.element;
      table.chosen = chosen && row >= 0 && chosen.field < next.fields.length ? { ...chosen, row: stays ? chosen.row : row } : null;
      [view, target, isHidden] = [next, null, false];
      if (pages.length === 0) fill(pages, ...view.pages.map((name) => h("option", {}, name)));
      for (const turner of turners) turner.hidden = view.pages.length < 2;
      drawPanels();
      table.show(view);
      openPage(Math.max(0, frame.page));
    },
  };
}
