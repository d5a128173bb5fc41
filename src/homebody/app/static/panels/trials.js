// Goes at a clinical test: when, who and over what course, and what is measured of each.

import { button, choice, field, h, refill, textbox } from "../dom.js";
import { clock, count, parseClock, parseNumber } from "../format.js";

const TITLES = { tug: "Timed Up and Go", gait: "Gait speed", "chair-stand": "Five chair stands", iadl: "Daily activities", night: "Night" };
const TIMES = { go_s: "“Go”", start_s: "From", end_s: "Until" };
const WALKS = ["tug", "gait"];
const SAME_TRIAL_S = 8;

/** `changes` gives the fields that differ, or null to remove the trial. Without a key, it is a new one. */
export function changeTrial(session, key, changes) {
  return session.inTurn(async () => {
    const own = key ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    const { trials, listed_trials } = session.data;
    const { test, marks, course_m } = Object.values(trials).at(-1) ?? listed_trials[0] ?? {};
    await session.correct({ do: "trial", key: own, trial: changes() && { ...(trials[own] ?? { test: test ?? "tug", marks, course_m }), ...changes() } });
    session.set({ trial: own, tab: "Trials" });
  });
}

/** Moves a “Go” that is near, or fills in the chosen trial's. Anywhere else it begins a new trial. */
export function markGo(session) {
  const [go_s, { trials }] = [session.time, session.data];
  const fits = ([key, trial]) =>
    (trial.start_s ?? 0) <= go_s && go_s < (trial.end_s ?? Infinity) && (trial.go_s == null ? key === session.trial : Math.abs(trial.go_s - go_s) < SAME_TRIAL_S);
  return changeTrial(session, Object.entries(trials).find(fits)?.[0], () => ({ go_s }));
}

function form(session, key, trial, redraw) {
  const change = (changes) => changeTrial(session, key, () => changes).finally(redraw);
  const keyed = (name) => ({ "data-key": `${name} ${key}` });
  const typed = (name, shown, parse, placeholder) =>
    textbox(trial[name] == null ? "" : shown(trial[name]), async (text) => change({ [name]: text ? parse(text) : null }), { placeholder, ...keyed(name) });
  const now = (name) => button("Now", () => change({ [name]: session.time }), { class: "link", "aria-label": `${TIMES[name]}: at the playhead`, ...keyed(`now ${name}`) });
  const time = (name) => h("div.timed", {}, field(TIMES[name], typed(name, (s) => clock(s, 2), parseClock, "found")), now(name));
  const people = session.data.people.filter((each) => !each.examiner).map(({ number }) => [number, session.called(number)]);
  const tests = session.vocabulary.tests.map((test) => [test, TITLES[test] ?? test]);
  const marking = button(trial.marks ? "Move the marks" : "Place the marks", () => session.set({ trial: key, tool: "marks" }), keyed("marks"));
  return h(
    "div.item",
    { ".chosen": key === session.trial, "data-trial": key, onfocusin: () => session.set({ trial: key }) },
    h(
      "div.row",
      {},
      choice(tests, trial.test, (test) => change({ test }), { class: "grow", "aria-label": "Test", ...keyed("test") }),
      choice([[null, "Whoever does it"], ...people], trial.person, (person) => change({ person }), { class: "grow", "aria-label": "Person", ...keyed("person") }),
      button("✕", () => change(null), { class: "icon quiet", "aria-label": "Remove the trial" }),
    ),
    h("div.fields", {}, Object.keys(TIMES).map(time)),
    h(
      "div.fields",
      {},
      field("Condition", typed("condition", String, String, "single, dual…")),
      WALKS.includes(trial.test) && [field("Course, in m", typed("course_m", String, parseNumber, "")), marking],
    ),
  );
}

function result(session, row) {
  const figures = [row.duration_s != null && `${row.duration_s.toFixed(2)} s`, row.speed_mps != null && `${row.speed_mps.toFixed(2)} m/s`];
  const title = [TITLES[row.test], row.condition].filter(Boolean).join(", ");
  const isTimed = row.start_s != null && row.end_s != null;
  const span = isTimed && button(`${clock(row.start_s)} to ${clock(row.end_s)}`, () => session.seek(row.start_s), { class: "link", title: "Go there" });
  return h(
    "div.result",
    {},
    h("div.row", {}, h("span.grow", {}, title), h("strong", {}, figures.filter(Boolean).join(" · ") || "not measured")),
    h("p.note", {}, span, span && " ", [row.protocol, row.note, row.reason].filter(Boolean).join("; ")),
  );
}

export function trialsPanel(session) {
  const [list, results] = [h("div.stack"), h("div.stack", { "aria-live": "polite" })];
  let measured;

  function draw() {
    const { trials, listed_trials } = session.data;
    const listed = listed_trials.filter((trial) => trial.test || trial.go_s != null || trial.start_s != null);
    const note = listed.length ? `The manifest gives ${count(listed.length, "trial")}.` : "What is left empty is found from the recording.";
    const adding = h("div.row", {}, h("p.note.grow", {}, note, " Press G at “Go”."), button("Add a trial", () => changeTrial(session, null, () => ({}))));
    refill(list, Object.entries(trials).map(([key, trial]) => form(session, key, trial, draw)), adding);
  }

  async function measure() {
    const { revision } = session.data;
    if (session.tab !== "Trials" || measured === revision) return;
    measured = revision;
    results.classList.add("stale");
    const rows = await session.get("measures");
    if (measured !== revision) return;
    refill(results, rows.map((row) => result(session, row)));
    results.classList.remove("stale");
  }

  session.on("data", draw);
  session.on("data tab", measure);
  session.on("trial", () => list.querySelectorAll(".item").forEach((each) => each.classList.toggle("chosen", each.dataset.trial === session.trial)));
  draw();
  return h("div.stack", {}, results, list);
}
