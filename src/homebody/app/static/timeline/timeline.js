// Everybody's lanes under one ruler and playhead.

import { button, h, refill } from "../dom.js";
import { count } from "../format.js";
import { sameLane } from "../session.js";
import { Curves } from "./curves.js";
import { Gestures } from "./gestures.js";
import { Lane, spanStyle } from "./lanes.js";
import { overview, ruler } from "./ruler.js";

const ROW_PX = 27;

export function timeline(session, window, commands) {
  const [list, playhead, tools, trials] = [h("div.lanes"), h("div.playhead"), h("div.row.tools"), h("div.track")];
  const trialLane = h("div.lane.top.trials", {}, h("div.label", {}, "Trials"), trials);
  const [clockFace, whole] = [ruler(session, window), overview(session, window)];
  const curves = new Curves(session, window, draw);
  const gestures = new Gestures(session, window, clockFace, (event) => draw((preview = event)));
  const folded = new Map(); // by person, where the user has chosen
  let [lanes, followed, preview, showsAll] = [[], [], null, false];

  function group(person) {
    const number = person?.number ?? null;
    const own = Map.groupBy(session.data.events.filter((event) => event.person === number), (event) => event.activity);
    const lane = (activity, title) => new Lane(session, { person: number, activity }, own.get(activity) ?? [], gestures, title);
    const isChosen = (activity) => sameLane(session.lane, { person: number, activity });
    const names = Object.keys(session.data.activities);
    if (!person) return names.filter((name) => own.has(name) || (showsAll && name === "unobserved")).map((name) => lane(name));
    const isFolded = folded.get(number) ?? person.examiner;
    const isShown = (name) => isChosen(name) || (!isFolded && (showsAll ? name !== "unobserved" : person.activities.includes(name)));
    const fold = button([h("i.dot", { "--c": person.colour }), h("span", {}, session.called(number))], () => build(folded.set(number, !isFolded)), {
      class: "fold grow",
      "aria-expanded": String(!isFolded),
      "data-key": `fold ${number}`,
    });
    const title = [fold, person.examiner && h("span.badge.plain", {}, "examiner")];
    return [lane("present", title), ...names.filter((name) => name !== "present" && isShown(name)).map((name) => lane(name))];
  }

  function build() {
    const groups = [null, ...session.data.people].map(group);
    lanes = groups.flat();
    session.lanes = lanes.map(({ lane }) => lane);
    trialLane.hidden = !timedTrials().length;
    refill(
      list,
      groups.map((own) => h("div", {}, own.map(({ element }) => element))),
      !lanes.length && h("p.empty", {}, "Nobody was found. Add a person under People to code this recording by hand."),
    );
    const { doubts } = session.data;
    refill(
      tools,
      commands.button("doubt", [`Most uncertain`, h("span.badge.caution", {}, doubts.length)], { hinted: true, disabled: !doubts.length, "aria-description": count(doubts.length, "stretch", "stretches") }),
      commands.button("add", "New event", { hinted: true }),
      whole,
      button("All activities", () => build((showsAll = !showsAll)), { "aria-pressed": String(showsAll) }),
      commands.button("zoomOut", "−", { class: "icon" }),
      commands.button("zoomIn", "+", { class: "icon" }),
      commands.button("zoomAll", "Fit"),
    );
    draw();
  }

  function draw() {
    const { opening, time } = session;
    const timed = opening && { ...opening, start_s: Math.min(opening.start_s, time), end_s: Math.max(opening.start_s, time) };
    const width_px = clockFace.clientWidth || 1000;
    for (const lane of lanes) lane.draw(window, curves, width_px, preview ?? timed);
    trials.replaceChildren(...timedTrials().map(([key, trial]) => trialBar(key, trial)));
    movePlayhead();
    curves.update();
  }

  /** The manifest's, which have no key, and those marked here. */
  function timedTrials() {
    const { listed_trials, trials } = session.data;
    return [...listed_trials.map((trial) => [undefined, trial]), ...Object.entries(trials)].filter(([, trial]) => (trial.go_s ?? trial.start_s ?? trial.end_s) != null);
  }

  function trialBar(key, trial) {
    const start_s = trial.start_s ?? trial.go_s ?? 0;
    const choose = () => session.set({ trial: key ?? null, tab: "Trials" });
    const go = trial.go_s != null && h("b.go", { "--x": window.share(trial.go_s) }, "Go");
    const span = h("div.bar", { ...spanStyle(window, { start_s, end_s: trial.end_s ?? start_s }), ".chosen": key === session.trial });
    return h("div", { onclick: choose, ".listed": !key, title: [trial.test, !key && "from the manifest"].filter(Boolean).join(", ") }, span, go);
  }

  function movePlayhead() {
    const share = window.share(session.time);
    playhead.hidden = share < 0 || share > 1;
    playhead.style.setProperty("--x", share);
  }

  /** When somebody comes, and none of those in the room has their lanes in view. */
  function followPeople() {
    const here = lanes.filter(({ lane, events }) => lane.activity === "present" && events.some((each) => each.start_s <= session.time && session.time < each.end_s));
    const [before, box] = [followed, list.getBoundingClientRect()];
    followed = here.map(({ lane }) => lane.person);
    if (followed.every((person) => before.includes(person)) || list.matches(":active")) return;
    const boxes = here.map(({ element }) => element.parentElement.getBoundingClientRect());
    if (!boxes.some(({ top, bottom }) => bottom > box.top + ROW_PX && top < box.bottom - 2 * ROW_PX)) list.scrollTop += boxes[0].top - box.top;
  }

  function showChosen() {
    if (session.lane && !lanes.some(({ lane }) => sameLane(lane, session.lane))) build();
    const chosen = lanes.find(({ lane }) => sameLane(lane, session.lane))?.element;
    if (!list.matches(":active")) chosen?.parentElement.scrollIntoView({ block: "nearest" }); // but not from under the pointer
    chosen?.scrollIntoView({ block: "nearest" });
  }

  clockFace.addEventListener("pointerdown", (e) => gestures.scrub(e));
  const keys = "Timeline. Up and down choose a lane, N and P an event; question mark lists all keys.";
  const board = h("div.board", { tabindex: 0, role: "application", "aria-label": keys }, h("div.lane.top", {}, h("div"), clockFace), trialLane, list, playhead);
  board.addEventListener("wheel", (e) => gestures.wheel(e), { passive: false });
  session.on("data", build);
  session.on("window lane event doubt opening trial", draw);
  session.on("lane", showChosen);
  session.on("time", () => (session.opening ? draw() : movePlayhead()));
  session.on("time", () => (session.playing || !session.lane) && followPeople());
  build();
  return h("section.card.timeline", { "aria-label": "Timeline" }, tools, board);
}
