// The fields, each with its selector or pattern, and the form that changes one.

/** @import { App, Field } from "./types.js" */
import { button, fieldName, formButtons, h, openForm } from "./dom.js";

/**
 * @param {App} app
 * @param {Field[]} fields
 * @param {[string, string][]} frame what else the wrapper holds, such as the record's selector
 * @param {string} summary
 */
export function fieldList(app, fields, frame = [], summary = "") {
  const code = (/** @type {string} */ text) => h("code", { class: "clip", title: text }, text);
  /** @type {(field: Field, index: number) => HTMLElement} */
  const line = (field, index) => {
    const { name, isList } = field;
    /** @type {(label: string, title: string, act: () => unknown, pressed?: boolean) => HTMLElement} */
    const action = (label, title, act, pressed) =>
      button(label, act, { class: "quiet", title, "aria-label": title, "data-key": `${label} ${index}`, "aria-pressed": pressed?.toString() });
    return h(
      "div",
      { class: "field" },
      fieldName(name, index),
      code(field.description),
      h("span", { class: "faint", title: "How many have a value" }, `${field.isEdited ? "edited · " : ""}${field.filled}%`),
      isList !== undefined && action("List", `Make ${name} a list`, () => app.change({ type: "setList", field: name, isList: !isList }), isList),
      action("Edit", `Edit or rename ${name}`, () => edit(app, field)),
      action("✕", `Remove ${name}`, () => app.change({ type: "remove", field: name })),
    );
  };
  const others = frame.map(([key, selector]) => h("div", { class: "field faint" }, h("span", {}, key), code(selector)));
  return h("div", { class: "fields" }, summary && h("p", { class: "faint" }, summary), ...others, ...fields.map(line));
}

/** @type {(app: App, field: Field) => void} */
function edit(app, field) {
  const hasSelector = field.select !== undefined;
  const name = h("input", { name: "name", class: "grow", value: field.name });
  const select = h("input", { name: "select", class: "grow mono", value: field.select, placeholder: "h3 a::attr(href)", spellcheck: "false" });
  const placeholder = hasSelector && "none: take the whole text";
  const pattern = h("input", { name: "pattern", class: "grow mono", value: field.pattern, placeholder, spellcheck: "false" });
  /** @param {HTMLButtonElement | null} by */
  const submit = async (by) => {
    if (by?.name === "relearn") return app.tryChange({ type: "relearn", field: field.name });
    if (select.value !== select.defaultValue || pattern.value !== pattern.defaultValue) {
      await app.tryChange({ type: "edit", field: field.name, select: select.value, pattern: pattern.value });
    }
    if (name.value !== field.name) await app.tryChange({ type: "rename", field: field.name, name: name.value });
  };
  openForm(
    { title: `Edit ${field.name}`, submit },
    h("label", {}, h("span", {}, "Name"), name),
    hasSelector && h("label", {}, h("span", {}, "Selector"), select),
    h("label", {}, h("span", {}, "Pattern"), pattern),
    h("p", { class: "faint" }, "What you type stays until you mark another value of this field."),
    formButtons("Save", field.isEdited && h("button", { name: "relearn" }, "Learn it again")),
  );
}
