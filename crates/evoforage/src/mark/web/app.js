// Talks to the server, and runs what the three screens share.

/** @import { Action, App, Screen, State, View } from "./types.js" */
import { byId, fill, h, sentence } from "./dom.js";
import { labelsScreen } from "./labels.js";
import { recordsScreen } from "./records.js";
import { textScreen } from "./text.js";

/** @type {State} */
let state;
/** @type {Screen<View>} */
let screen;
/** Changes are sent one at a time. @type {Promise<unknown>} */
let pending = Promise.resolve();

/** @type {<T>(route: string, body?: object) => Promise<T>} */
async function call(route, body) {
  const reply = await fetch(route, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("evoforage mark does not answer. Your marks are saved: start it again, and open the new address.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** @param {unknown} error */
function fail(error) {
  byId("error").hidden = !error;
  byId("error").children[0].textContent = error ? sentence(error) : "";
}

/** @param {State} next */
function show(next) {
  const isNew = next.revision !== state?.revision;
  state = next;
  byId("undo").toggleAttribute("disabled", !state.canUndo);
  byId("redo").toggleAttribute("disabled", !state.canRedo);
  byId("status").textContent = [state.revision ? `Saved in ${state.folder}.` : `Each change is saved in ${state.folder}.`, ...state.notes].join(" ");
  byId("status").title = byId("status").textContent;
  byId("command").setAttribute("value", state.view.command);
  if (isNew) screen.show(state.view);
  document.body.dataset.revision = String(state.revision);
}

/** @param {Action} action */
function tryChange(action) {
  // An action names rows by their places in the table that the user saw. Undo and redo name none.
  const seen = ["undo", "redo"].includes(action.type) ? null : state.revision;
  const send = async () => {
    document.body.ariaBusy = "true";
    byId("status").textContent = "Learning…";
    try {
      show(await call("change", { revision: seen ?? state.revision, action }));
    } catch (error) {
      byId("status").textContent = "The last change was not made.";
      throw error;
    } finally {
      document.body.ariaBusy = "false";
    }
    if (state.error) throw new Error(state.error);
    fail(null);
  };
  const sent = pending.then(send);
  pending = sent.catch(() => null);
  return sent;
}

/** @param {Action} action */
async function change(action) {
  // A second click, made before the first has changed the table, may no longer mean the same row.
  if (document.body.ariaBusy === "true" && !["undo", "redo"].includes(action.type)) return false;
  try {
    await tryChange(action);
    return true;
  } catch (error) {
    fail(error);
    return false;
  }
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  z: () => byId("undo").click(),
  Z: () => byId("redo").click(),
  "?": () => byId("keys").togglePopover(),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isTyping = target.ownerDocument === document && target.matches("input, select");
  const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() !== "z");
  if (event.defaultPrevented || isTyping || isShortcut || byId("dialog").hasAttribute("open")) return;
  const act = screen?.keys[event.key] ?? KEYS[event.key];
  if (!act || (event.key === "Escape" && byId("keys").matches(":popover-open"))) return;
  event.preventDefault();
  act();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  byId("theme").ariaPressed = String(isDark);
}

async function start() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  setTheme(system.matches);
  system.onchange = () => setTheme(system.matches);
  byId("theme").onclick = () => setTheme(byId("theme").ariaPressed !== "true");
  byId("undo").onclick = () => change({ type: "undo" });
  byId("redo").onclick = () => change({ type: "redo" });
  byId("copy").onclick = () => navigator.clipboard.writeText(state.view.command).catch(fail);
  byId("error").children[1].addEventListener("click", () => fail(null));
  addEventListener("keydown", onKey);
  addEventListener("error", (event) => fail(event.message));
  addEventListener("unhandledrejection", (event) => fail(event.reason));

  /** @type {State} */
  const first = await call("state");
  /** @type {App} */
  const app = { source: byId("source"), result: byId("result"), change, tryChange, inspect: (place) => call("inspect", place), fail, onKey };
  screen = { records: recordsScreen, text: textScreen, labels: labelsScreen }[first.view.kind](app);
  const help = [...screen.help, ["Z, Shift+Z", "undo, redo"], ["Esc", "close or cancel"]];
  fill(byId("keys"), ...help.flatMap(([keys, meaning]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, meaning)]));
  show(first);
}

start().catch(fail);
