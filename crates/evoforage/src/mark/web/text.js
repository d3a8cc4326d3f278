// The screen for text: its lines on the left, and the patterns and their matches on the right.

/** @import { Action, App, Screen, TextView } from "./types.js" */
import { fieldPicker } from "./chooser.js";
import { Stretch, button, emptyState, fieldName, fill, formButtons, h, hue, openForm, quote, warnings } from "./dom.js";
import { fieldList } from "./fields.js";

/** @typedef {TextView["lines"][number]} Line */

/** @type {Screen<TextView>["help"]} */
const HELP = [
  ["↑ ↓", "the previous or next line"],
  ["← →", "select the previous or next word; with Shift, add it"],
  ["Enter", "mark the selection"],
  ["Delete", "the selected match is wrong"],
  ["N", "show the line that it asks about"],
  ["Y", "the line is right as it is"],
];

/** A line's text, cut wherever a span starts or ends. @type {(line: Line) => (Node | string)[]} */
function pieces({ text, spans }) {
  const cuts = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const span = spans.findLast((own) => own.start < end && end <= own.end);
    const piece = text.slice(cuts[index], end);
    return span ? h("mark", { class: span.state, "data-hue": hue(span.field), "data-span": spans.indexOf(span) }, piece) : piece;
  });
}

/** @type {(paragraph: Element, node: Node, offset: number) => number} */
function offsetIn(paragraph, node, offset) {
  const before = new Range();
  before.selectNodeContents(paragraph);
  if (before.comparePoint(node, offset) <= 0) before.setEnd(node, offset);
  return before.toString().length;
}

/** @type {(paragraph: Element, offset: number) => [Node, number]} */
function pointIn(paragraph, offset) {
  const texts = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  let rest = offset;
  while (texts.nextNode() && rest > /** @type {Text} */ (texts.currentNode).length) rest -= /** @type {Text} */ (texts.currentNode).length;
  return [texts.currentNode, rest];
}

/** @type {(app: App) => Screen<TextView>} */
export function textScreen(app) {
  /** @type {TextView} */
  let view;
  /** The current line, and what is selected in it. */
  let [line, start, end] = [0, 0, 0];
  const stretch = new Stretch();
  const lines = h("div", { class: "scroll lines", tabindex: 0, role: "group", "aria-label": "Lines", onkeydown: move, onclick: click });
  const [top, matches] = [h("div"), h("div", { class: "scroll" })];
  fill(app.source, lines);
  fill(app.result, top, matches);
  lines.focus();

  const paragraph = () => /** @type {HTMLElement} */ (lines.querySelector(`[data-line="${line}"] > p`));

  /** @type {(index: number, from?: number, to?: number) => void} */
  function select(index, from = 0, to = 0) {
    [line, start, end] = [Math.max(0, Math.min(view.lines.length - 1, index)), from, to];
    if (stretch.include(line)) draw();
    for (const old of document.querySelectorAll(".current")) old.classList.remove("current");
    for (const own of document.querySelectorAll(`[data-line="${line}"]`)) {
      own.classList.add("current");
      own.scrollIntoView({ block: "nearest" });
    }
    getSelection()?.setBaseAndExtent(...pointIn(paragraph(), start), ...pointIn(paragraph(), end));
  }

  /** @param {MouseEvent} event */
  function click(event) {
    const target = /** @type {Element} */ (event.target);
    const range = getSelection()?.isCollapsed === false ? getSelection()?.getRangeAt(0) : null;
    const row = (range?.startContainer.parentElement ?? target).closest("[data-line]");
    const own = row?.querySelector("p");
    if (!row || !own || target.closest("button")) return;
    const index = Number(row.getAttribute("data-line"));
    const { text, spans } = view.lines[index];
    if (range) {
      const [from, to] = [offsetIn(own, range.startContainer, range.startOffset), offsetIn(own, range.endContainer, range.endOffset)];
      const words = text.slice(from, to);
      select(index, to - words.trimStart().length, from + words.trimEnd().length);
    } else {
      const span = target.hasAttribute("data-span") ? spans[Number(target.getAttribute("data-span"))] : null;
      select(index, span?.start, span?.end);
    }
    markSelection();
  }

  /** @param {KeyboardEvent} event */
  function move(event) {
    if (event.target !== lines) return;
    const words = [...view.lines[line].text.matchAll(/[\p{L}\p{N}]+|\S/gu)].map((word) => [word.index, word.index + word[0].length]);
    const [before, after] = [words.findLast(([, to]) => to <= start), words.find(([from]) => from >= end)];
    /** @type {Record<string, (() => unknown) | undefined>} */
    const moves = {
      ArrowUp: () => select(line - 1),
      ArrowDown: () => select(line + 1),
      PageUp: () => select(line - 20),
      PageDown: () => select(line + 20),
      ArrowLeft: () => before && select(line, before[0], event.shiftKey ? end : before[1]),
      ArrowRight: () => after && select(line, event.shiftKey && start < end ? start : after[0], after[1]),
      Enter: markSelection,
    };
    if (moves[event.key]) event.preventDefault();
    moves[event.key]?.();
  }

  const selectedSpan = () => view.lines[line].spans.find((span) => span.start < end && start < span.end);

  /** The action that refuses the selected match. */
  function refusal() {
    const span = selectedSpan();
    return span && { type: "clear", line, start: span.start, field: view.fields[span.field].name };
  }

  function markSelection() {
    if (start >= end) return;
    const [place, wrong] = [{ line, start, end }, refusal()];
    const picker = fieldPicker(view.fields, wrong?.field ?? "");
    /** @param {HTMLButtonElement | null} by */
    const submit = (by) => app.tryChange(wrong && by?.name === "unmark" ? wrong : { type: "mark", ...place, field: picker.name(by) });
    openForm(
      { title: "Mark a span", submit, beside: getSelection()?.getRangeAt(0).getBoundingClientRect() },
      h("code", { class: "clip" }, view.lines[line].text.slice(start, end)),
      picker.line,
      formButtons("Mark", ...picker.chips, wrong && h("button", { name: "unmark" }, "Not a value")),
    );
    picker.input.select();
  }

  function showQuestion() {
    if (view.questions.length > 0) select(view.questions[0].line);
    lines.focus();
  }

  /** @param {Action} action */
  const answer = async (action) => (await app.change(action)) && showQuestion();

  function question() {
    const asked = view.questions.at(0);
    if (!asked) return h("p", { class: "notice faint" }, "No line is in doubt. Select a value that is not lit, or click a wrong one.");
    const value = valuesOf(view.lines[asked.line], asked.field);
    const name = fieldName(view.fields[asked.field].name, asked.field);
    return h(
      "div",
      { class: "notice ask" },
      h("span", { class: "grow" }, `Is line ${asked.line + 1} right? Its `, name, ` is ${value ? quote(value, 40) : "empty"}.`),
      button("Show", showQuestion, { class: "primary", title: "Show it (N)" }),
      button("Yes", () => answer({ type: "confirm", line: asked.line })),
    );
  }

  /** @type {(line: Line, field: number) => string} */
  const valuesOf = ({ text, spans }, field) =>
    spans.flatMap((span) => (span.field === field && span.state !== "missed" ? text.slice(span.start, span.end) : [])).join(" | ");

  /** @param {number} index */
  function drawLine(index) {
    const { isMarked } = view.lines[index];
    const title = isMarked ? "Take back the marks of this line" : "This line is right";
    const judge = () => app.change({ type: isMarked ? "forget" : "confirm", line: index });
    return h(
      "div",
      { class: `line${view.questions[0]?.line === index ? " asked" : ""}`, "data-line": index },
      h("span", { class: "faint" }, String(index + 1)),
      view.fields.length > 0 && button("✓", judge, { class: "quiet", title, "aria-label": title, "aria-pressed": String(isMarked), tabindex: -1 }),
      h("p", {}, ...pieces(view.lines[index])),
    );
  }

  function draw() {
    const shown = stretch.indices(view.lines.length);
    const [earlier, later] = stretch.buttons(view.lines.length, select);
    fill(lines, earlier, ...shown.map(drawLine), later);
    if (view.fields.length === 0) {
      fill(top);
      const steps = ["Drag over a value, such as a date or an address, and give the field a name.", "Every match lights up. Select one that is missed, or click a wrong one."];
      return fill(matches, emptyState("Select a value in a line", ...steps, "Check the lines that it asks about."));
    }
    fill(top, fieldList(app, view.fields), question(), ...warnings(view.warnings));
    const row = (/** @type {number} */ index) =>
      h(
        "tr",
        { "data-line": index, onclick: () => select(index) },
        h("td", { class: "number" }, String(index + 1)),
        ...view.fields.map((_, field) => h("td", {}, valuesOf(view.lines[index], field))),
      );
    const head = h("tr", {}, h("th", { class: "number", "aria-label": "Line" }), ...view.fields.map((field, index) => h("th", {}, fieldName(field.name, index))));
    const rows = shown.filter((index) => view.lines[index].spans.length > 0).map(row);
    fill(matches, h("table", { "aria-label": "Matches" }, h("thead", {}, head), h("tbody", {}, ...rows)));
  }

  const refuse = () => {
    const wrong = refusal();
    return wrong && app.change(wrong);
  };
  return {
    help: HELP,
    keys: { n: showQuestion, y: () => (view.questions[0]?.line === line ? answer : app.change)({ type: "confirm", line }), Delete: refuse, Backspace: refuse },
    show(next) {
      view = next;
      draw();
      select(line, end, end);
    },
  };
}
