// The form that makes a value of what was pointed at.

/** @import { Action, App, Field, Inspection, RecordsView } from "./types.js" */
/** @import { Frame, Pointed } from "./frame.js" */
import { button, formButtons, h, hue, openForm, quote } from "./dom.js";
import { numberOf, numbered } from "./frame.js";

/**
 * A box for a field's name, and a button for each known field that submits the form with it.
 * @param {Field[]} fields
 * @param {string} suggested
 */
export function fieldPicker(fields, suggested) {
  const input = h("input", { name: "field", class: "grow", value: suggested, placeholder: "a name, such as title", autofocus: true });
  const chip = (/** @type {Field} */ { name }, /** @type {number} */ index) =>
    h("button", { class: "name", "data-hue": hue(index), value: name, title: `Mark it as ${name}` }, name);
  return {
    input,
    line: h("label", {}, h("span", {}, "Field"), input),
    chips: fields.map(chip),
    /** The name, given the button that was pressed. @param {HTMLButtonElement | null} by */
    name: (by) => by?.value || input.value,
  };
}

/** @type {(fields: Field[], name: string) => number} */
const indexOf = (fields, name) => fields.findIndex((field) => field.name.toLowerCase() === name.trim().toLowerCase());

/**
 * @typedef {object} Choosing
 * @property {App} app
 * @property {Frame} frame
 * @property {RecordsView} view
 * @property {{ row: number, field: number } | null} target the cell that is being corrected
 * @property {(action: Action) => Promise<unknown>} mark
 */

/**
 * @param {Choosing} choosing
 * @param {Pointed} pointed
 * @param {Element[]} narrower the elements that "Wider" has left, the last one last
 */
export async function choose(choosing, pointed, narrower = []) {
  const { app, frame, view, target } = choosing;
  const { element, words, after } = pointed;
  const [page, number] = [frame.page, numberOf(element)];
  const found = await app.inspect({ page, element: number, after });
  const choices = [...(words ? [{ part: "selection", value: words }] : []), ...found.choices];
  const row = target?.row ?? found.row;
  const field = target?.field ?? likelyField(view, found, number);

  const known = row === null || field < 0 ? [] : view.rows[row].cells[field].items;
  let chosen = choices.find((choice) => !target && !words && known.includes(choice.value)) ?? choices.at(0);
  const value = h("input", { name: "value", class: "grow", value: chosen?.value, title: "Delete what is not part of the value" });
  const radio = (/** @type {Inspection["choices"][number]} */ choice) => {
    const onchange = () => ([chosen, value.value] = [choice, choice.value]);
    const input = h("input", { type: "radio", name: "part", value: choice.part, checked: choice === chosen, onchange });
    return h("label", {}, input, h("b", {}, choice.part), h("span", { class: "clip faint" }, choice.value.slice(0, 200)));
  };

  const picker = fieldPicker(view.fields, view.fields[field]?.name ?? "");
  const isList = h("input", { type: "checkbox", name: "list" });
  const listLine = h("label", {}, isList, "A row has several of these");
  let isRowChosen = false;
  const joins = h("input", { type: "checkbox", name: "joins", onchange: () => (isRowChosen = true) });
  const wouldJoin = (/** @type {string} */ name) => Boolean(target) || !found.beginsRow.at(indexOf(view.fields, name));
  const follow = () => {
    listLine.hidden = indexOf(view.fields, picker.input.value) >= 0;
    if (!isRowChosen) joins.checked = wouldJoin(picker.input.value);
  };
  picker.input.addEventListener("input", follow);
  follow();

  /** @param {HTMLButtonElement | null} by */
  const submit = (by) => {
    const name = picker.name(by);
    if (by?.name === "unmark") return app.tryChange({ type: "clear", row, field: view.fields[field].name, item: value.value });
    const isJoined = isRowChosen ? joins.checked : wouldJoin(name);
    const own = chosen?.element ?? number;
    return choosing.mark({ type: "mark", page, element: own, value: value.value, field: name, isList: isList.checked, row: isJoined ? row : null });
  };
  const go = (/** @type {Element} */ other, /** @type {Element[]} */ left) => {
    frame.setCursor(other, false);
    return choose(choosing, { element: other }, left);
  };
  const [wider, inner] = [numbered(element.parentElement), narrower.at(-1) ?? element.querySelector("[data-ef]")];
  const rowName = row === null ? "" : view.rows[row].cells.flatMap((cell) => cell.wanted ?? cell.items).at(0);
  const isTaken = !target && row !== null && field >= 0 && view.rows[row].cells[field].elements.includes(number);
  openForm(
    { title: "Mark a value", submit, beside: frame.box(element) },
    h(
      "div",
      { class: "bar" },
      h("code", { class: "grow clip" }, [element.localName, ...element.classList].join(".")),
      button("Wider", () => wider && go(wider, [...narrower, element]), { disabled: !wider }),
      button("Narrower", () => inner && go(inner, narrower.slice(0, -1)), { disabled: !inner }),
    ),
    choices.length === 0 && h("p", { class: "faint" }, "This element holds no value. Try a wider one."),
    choices.length > 1 && h("div", { class: "choices", role: "radiogroup", "aria-label": "What to take" }, ...choices.map(radio)),
    h("label", {}, h("span", {}, "Value"), value),
    picker.line,
    listLine,
    row !== null && h("label", { title: "Otherwise it begins a row" }, joins, h("span", { class: "clip" }, `In the row of ${quote(rowName ?? "", 44)}`)),
    formButtons("Mark", ...picker.chips, isTaken && h("button", { name: "unmark" }, "Not a value")),
  );
  picker.input.select();
}

/** The field that takes the element already, or the only one that its row lacks; or else -1. */
function likelyField(/** @type {RecordsView} */ view, /** @type {Inspection} */ found, /** @type {number} */ element) {
  if (found.row === null) return -1;
  const { cells } = view.rows[found.row];
  const taking = cells.findIndex((cell) => cell.elements.includes(element));
  return taking >= 0 ? taking : cells.findIndex((cell) => cell.items.length === 0 && !cell.isMarked);
}
