// The page of one recording: the video and the panels, above the timeline.

import { get, pageOf } from "./api.js";
import { bindCommands } from "./commands.js";
import { button, clamp, drag, h, refill } from "./dom.js";
import { eventPanel } from "./panels/event.js";
import { historyPanel, needsAttention } from "./panels/history.js";
import { peoplePanel } from "./panels/people.js";
import { rulesPanel } from "./panels/rules.js";
import { trialsPanel } from "./panels/trials.js";
import { zonesPanel } from "./panels/zones.js";
import { Player } from "./player/player.js";
import { stage } from "./player/stage.js";
import { Session } from "./session.js";
import { timeline } from "./timeline/timeline.js";
import { TimeWindow } from "./timeline/window.js";

const PANELS = { Event: eventPanel, People: peoplePanel, Zones: zonesPanel, Rules: rulesPanel, Trials: trialsPanel, History: historyPanel };

function header(session, commands) {
  const [place, state, actions] = [h("nav.row.place", { "aria-label": "Recordings" }), h("span.meta.state", { role: "status" }), h("div.row")];
  let writable = true;

  function drawPlace({ title = "Study", recordings = [] }) {
    const index = recordings.findIndex(({ name }) => name === session.name);
    const link = (other, sign, label) => other && h("a.button.icon.quiet", { href: pageOf(other.name), title: `${label}: ${other.name}`, "aria-label": label }, sign);
    const labels = ["participant", "visit", "condition"].map((name) => session.data.labels[name]).filter(Boolean);
    refill(
      place,
      h("a.brand", { href: "/" }, "Homebody"),
      h("a", { href: "/" }, title),
      h("span.meta", {}, "/"),
      h("h1", {}, session.name),
      h("span.meta", {}, labels.join(" · ")),
      link(recordings[index - 1], "‹", "Previous recording"),
      link(recordings[index + 1], "›", "Next recording"),
    );
  }

  function drawState() {
    const { problem, waiting, data } = session;
    state.textContent = problem || (!writable ? "Read-only" : waiting ? "Saving…" : data.history.length ? "Saved" : "");
    state.classList.toggle("problem", Boolean(problem) || !writable);
  }

  function drawActions() {
    const { finished } = session.data;
    const finish = () => session.inTurn(() => session.correct({ do: "finish", finished: !finished }));
    refill(
      actions,
      commands.button("undo", "Undo", { disabled: !session.toUndo() }),
      commands.button("redo", "Redo", { disabled: !session.toRedo() }),
      button(finished ? "✓ Reviewed" : "Mark as reviewed", finish, { "aria-pressed": String(finished), "data-key": "finish" }),
      commands.button("help", "Keys", { hinted: true }),
    );
  }

  session.on("data", drawActions);
  session.on("data waiting problem", drawState);
  drawPlace({});
  drawActions();
  get("study").then((study) => drawState(drawPlace(study), (writable = study.writable)));
  return h("header.row", {}, place, state, actions);
}

function side(session, commands) {
  const names = Object.keys(PANELS);
  const panels = names.map((name) => h("div.panel", { role: "tabpanel", "aria-label": name }, PANELS[name](session, commands)));
  const choose = (tab) => session.set({ tab, tool: null });
  const tabs = h("div.tabs", { role: "tablist" });
  tabs.addEventListener("keydown", (e) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[e.key];
    if (!step) return;
    e.preventDefault();
    choose(names.at((names.indexOf(session.tab) + step) % names.length));
    tabs.querySelector("[aria-selected=true]").focus();
  });

  function tab(name) {
    const [chosen, warnings] = [name === session.tab, name === "History" && session.data.history.filter(needsAttention).length];
    const label = [name, warnings > 0 && h("span.badge.caution", {}, warnings)];
    return button(label, () => choose(name), { role: "tab", "aria-selected": String(chosen), tabindex: chosen ? 0 : -1, "data-key": name });
  }

  function draw() {
    refill(tabs, names.map(tab));
    panels.forEach((panel, index) => (panel.hidden = names[index] !== session.tab));
  }

  session.on("tab data", draw);
  draw();
  return h("aside.card.side", {}, tabs, panels);
}

/** Shares the height between the video and the timeline. */
function divider(root) {
  const set = (share) => root.style.setProperty("--timeline", `${(localStorage.timeline = clamp(share, 15, 70))}vh`);
  set(Number(localStorage.timeline ?? 40));
  return h("div.divider", { title: "Drag to resize", onpointerdown: (down) => drag(down, { move: (e) => set(100 * (1 - (e.clientY + 16) / innerHeight)) }) });
}

export async function show(root, name) {
  const session = new Session(...(await Promise.all([get("review/recording", { name }), get("review/vocabulary")])));
  const [player, window] = [new Player(session), new TimeWindow(session)];
  const commands = bindCommands(session, player, window);
  document.title = `${name} · Homebody`;
  const parts = [header(session, commands), stage(session, player, commands), side(session, commands), divider(root), timeline(session, window, commands)];
  root.replaceChildren(h("main.workspace", {}, parts));
  root.querySelector(".board").focus();
}
