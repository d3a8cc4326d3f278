// The screen for labels: a page on the left, and its label a key away.

/** @import { App, LabelsView, Screen } from "./types.js" */
import { button, emptyState, fill, formButtons, h, openForm, plural } from "./dom.js";
import { Frame } from "./frame.js";

const DIGITS = [..."123456789"];
const LISTED = 200;

/** @type {Screen<LabelsView>["help"]} */
const HELP = [
  ["1 to 9", "give the page that label"],
  ["N", "give it a new label"],
  ["S", "skip the page"],
];

/** @type {(app: App) => Screen<LabelsView>} */
export function labelsScreen(app) {
  /** @type {LabelsView} */
  let view;
  /** The skipped pages, in the order in which they come round again. @type {Set<number>} */
  const skipped = new Set();
  const frame = new Frame(app);
  const address = h("span", { class: "grow clip" });
  const [top, list] = [h("div", { class: "labelling" }), h("div", { class: "scroll" })];
  fill(app.source, h("div", { class: "bar" }, address, frame.plain), frame.stage);
  fill(app.result, top, list);

  const next = () => view.queue.find((page) => !skipped.has(page)) ?? [...skipped].find((page) => view.queue.includes(page));

  /** @param {string | undefined} label */
  const give = (label) => label && app.change({ type: "label", page: frame.page, label });

  function giveNew() {
    const name = h("input", { name: "label", class: "grow", placeholder: "such as product, or other" });
    const submit = () => app.tryChange({ type: "label", page: frame.page, label: name.value });
    openForm({ title: "A new label", submit }, h("label", {}, h("span", {}, "Label"), name), formButtons("Label"));
  }

  function skip() {
    skipped.delete(frame.page);
    skipped.add(frame.page);
    open(next() ?? frame.page);
  }

  /** @param {number} index */
  function open(index) {
    const { name, title, label, guess } = view.pages[index];
    const labelled = view.pages.flatMap((page, own) => (page.label === null ? [] : [{ ...page, own }]));
    frame.open(index);
    address.textContent = address.title = name;
    /** @type {(key: string | undefined, text: string, act: () => unknown, isPressed?: boolean) => HTMLElement} */
    const keyed = (key, text, act, isPressed) =>
      h("button", { onclick: act, "data-key": text, "aria-pressed": isPressed?.toString() }, key && h("kbd", {}, key), ` ${text}`);
    const count = (/** @type {string} */ own) => labelled.filter((page) => page.label === own).length;
    const opinion = guess ? `The model guesses ${guess.label}, at ${Math.round(100 * guess.probability)}%.` : "There is a model once there are two labels.";
    const sample = view.pageCount > view.pages.length ? `, a sample of ${view.pageCount}` : "";
    fill(
      top,
      h("h2", { class: "clip" }, title || "(no title)"),
      h("p", { class: "faint" }, label === null ? opinion : `You labelled it ${label}.`),
      h("div", { class: "bar wrap" }, ...view.labels.map((own, key) => keyed(DIGITS[key], `${own} (${count(own)})`, () => give(own), own === label))),
      h("div", { class: "bar" }, keyed("N", "New label", giveNew), keyed("S", "Skip", skip)),
      h("p", { class: "faint" }, `${labelled.length} of ${plural(view.pages.length, "page")} labelled${sample}.`),
    );
    if (labelled.length === 0) {
      const steps = ["Press N, and name the kind of this page. Call those that you do not want “other”.", "From then on, a label is one key."];
      return fill(list, emptyState("Say what kind of page this is", ...steps, "The pages of which it is least sure come first."));
    }
    const row = (/** @type {(typeof labelled)[number]} */ page) =>
      h(
        "tr",
        { class: page.own === index && "current" },
        h("td", { title: page.name }, button(page.title || page.name, () => open(page.own), { class: "quiet", "data-key": `page ${page.own}` })),
        h("td", {}, page.label),
      );
    const head = h("tr", {}, h("th", {}, "page"), h("th", { class: "page" }, "label"));
    fill(list, h("table", { "aria-label": "Labelled pages" }, h("thead", {}, head), h("tbody", {}, ...labelled.slice(-LISTED).map(row))));
  }

  return {
    help: HELP,
    keys: { ...Object.fromEntries(DIGITS.map((digit, key) => [digit, () => give(view.labels[key])])), n: giveNew, s: skip },
    show(shown) {
      // After an undo, the page that lost its label is to be labelled anew.
      const undone = view ? shown.queue.find((page) => view.pages[page].label !== null) : undefined;
      view = shown;
      open(undone ?? next() ?? Math.max(0, frame.page));
    },
  };
}
