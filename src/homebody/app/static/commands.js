// Everything that has a key, in one table, from which the buttons and the help are made too.

import { button, clamp, h } from "./dom.js";
import * as editing from "./editing.js";
import { ask } from "./messages.js";
import { markGo } from "./panels/trials.js";
import { SPEEDS } from "./player/player.js";

const SHOWN = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const shown = (key) => key.split(/\+(?=.)/).map((part) => SHOWN[part] ?? (part.length > 1 ? part : part.toUpperCase())).join("+");

/** By group: each command's name, keys, title and action. */
function table(session, player, window) {
  const inTurn = (task) => () => session.inTurn(task);
  const atPlayhead = (task) => () => session.inTurn(task.bind(null, session.time)); // as of the key, not of its turn
  const skip = (seconds) => () => session.seek(session.time + seconds);
  const pace = (steps) => () => session.set({ speed: SPEEDS[clamp(SPEEDS.indexOf(session.speed) + steps, 0, SPEEDS.length - 1)] });
  function playChosen() {
    const span = session.doubt ?? session.event;
    if (span) session.seek(span.start_s);
    player.play(span?.end_s);
  }
  function cancel() {
    if (session.tool || session.opening) session.set({ tool: null, opening: null });
    else session.select(null);
  }
  return {
    Play: {
      play: [[" "], "Play or pause", () => (session.playing ? player.pause() : player.play())],
      playChosen: [["Enter"], "Play the event", playChosen],
      back: [["ArrowLeft"], "Back 1 s", skip(-1)],
      on: [["ArrowRight"], "On 1 s", skip(1)],
      farBack: [["Shift+ArrowLeft"], "Back 10 s", skip(-10)],
      farOn: [["Shift+ArrowRight"], "On 10 s", skip(10)],
      frameBack: [[","], "Back one frame", () => player.step(-1)],
      frameOn: [["."], "On one frame", () => player.step(1)],
      slower: [["<"], "Slower", pace(-1)],
      faster: [[">"], "Faster", pace(1)],
      privacy: [["v"], "Figures only, with no video or sound", () => session.set({ privacy: !session.privacy })],
    },
    Move: {
      next: [["n"], "Next event", inTurn(() => editing.stepEvent(session, window, 1))],
      previous: [["p"], "Previous event", inTurn(() => editing.stepEvent(session, window, -1))],
      up: [["ArrowUp"], "Lane above", inTurn(() => editing.stepLane(session, -1))],
      down: [["ArrowDown"], "Lane below", inTurn(() => editing.stepLane(session, 1))],
      doubt: [["u"], "Next most uncertain stretch", inTurn(() => editing.stepDoubt(session, window, 1))],
      doubtBack: [["Shift+u"], "The one before", inTurn(() => editing.stepDoubt(session, window, -1))],
      zoomIn: [["+", "="], "Zoom in", () => window.zoom(2)],
      zoomOut: [["-"], "Zoom out", () => window.zoom(0.5)],
      zoomAll: [["0"], "Fit the whole recording", () => window.show(0, Infinity)],
      cancel: [["Escape"], "Cancel, or choose nothing", cancel],
      help: [["?"], "These keys", () => showHelp(table(session, player, window))],
    },
    Correct: {
      accept: [["a"], "Accept, and go on", inTurn(() => editing.judge(session, window, true))],
      reject: [["x", "Delete"], "Reject, and go on", inTurn(() => editing.judge(session, window, false))],
      relabel: [["r"], "Relabel", inTurn(() => editing.relabel(session, player))],
      split: [["s"], "Split at the playhead", atPlayhead((time_s) => editing.splitEvent(session, time_s))],
      start: [["[", "i"], "Start at the playhead", atPlayhead((start_s) => editing.changeEvent(session, { start_s }))],
      end: [["]", "o"], "End at the playhead", atPlayhead((end_s) => editing.changeEvent(session, { end_s }))],
      slide: [["m"], "Move to the playhead", atPlayhead((time_s) => editing.slideEvent(session, time_s))],
      add: [["e"], "New event: at its start, then its end", atPlayhead((time_s) => editing.timeEvent(session, player, time_s))],
      go: [["g"], "“Go” is said now", () => markGo(session)],
      undo: [["Ctrl+z"], "Undo", inTurn(() => session.setUndone(session.toUndo(), true))],
      redo: [["Ctrl+Shift+z", "Ctrl+y"], "Redo", inTurn(() => session.setUndone(session.toRedo(), false))],
    },
  };
}

function showHelp(groups) {
  const row = ([keys, title]) => h("div.row", {}, h("span.grow", {}, title), keys.map((key) => h("kbd", {}, shown(key))));
  const columns = Object.entries(groups).map(([title, own]) => h("div", {}, h("h3", {}, title), Object.values(own).map(row)));
  const pointer = "Drag in an empty lane to add an event. Drag an event or its ends to move them; Alt stops the snapping. Ctrl and the wheel zoom.";
  ask("Keys", [h("div.keys", {}, columns), h("p.note", {}, pointer)]);
}

function nameOf(e) {
  const isLetter = /^[a-z]$/i.test(e.key);
  const control = (e.ctrlKey && !e.altKey) || e.metaKey; // Ctrl with Alt is AltGr, which some keyboards need for [
  const shift = e.shiftKey && (isLetter || e.key.length > 1);
  return `${control ? "Ctrl+" : ""}${e.altKey && (isLetter || e.key.length > 1) ? "Alt+" : ""}${shift ? "Shift+" : ""}${isLetter ? e.key.toLowerCase() : e.key}`;
}

export function bindCommands(session, player, window) {
  const commands = Object.assign({}, ...Object.values(table(session, player, window)));
  const focusTimeline = () => document.querySelector(".board").focus({ preventScroll: true });

  addEventListener("keydown", (e) => {
    if (e.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (e.target.matches("input[type=text], textarea, select")) return e.key === "Escape" && focusTimeline();
    if ([" ", "Enter"].includes(e.key) && e.target.matches("button, a, summary, input")) return;
    const command = Object.values(commands).find(([keys]) => keys.includes(nameOf(e)));
    if (!command) return;
    e.preventDefault();
    command[2]();
  });
  // After a click, Space should play, and not press that button again.
  addEventListener("click", (e) => e.detail && e.target.closest("button, [type=checkbox]") && !e.target.closest("dialog") && focusTimeline(), { capture: true });

  return {
    button(name, label, attributes = {}) {
      const [[key], title, run] = commands[name];
      const isIcon = attributes.class?.includes("icon");
      const content = [label, attributes.hinted && h("kbd", { "aria-hidden": "true" }, shown(key))];
      return button(content, run, { title: `${title} (${shown(key)})`, "aria-label": isIcon ? title : null, "data-key": name, ...attributes, hinted: null });
    },
  };
}
