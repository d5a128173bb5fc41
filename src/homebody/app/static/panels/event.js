// The chosen event: what it is, why the machine thinks so, and what can be done with it.

import { button, choice, field, h, refill, swatch, textbox } from "../dom.js";
import { changeEvent } from "../editing.js";
import { clock, duration, parseClock, percent } from "../format.js";

const SETTLE_MS = 120; // before asking why, so that running through events asks once

function reasons(why, session) {
  const partner = why.partner ? ` with ${session.called(why.partner)}` : "";
  const moment = button(clock(why.time_s), () => session.seek(why.time_s), { class: "link", title: "Go there" });
  const opening = ["At ", moment, ` its probability${partner} is ${why.probability.toFixed(2)}`];
  const named = (text) => text.replaceAll(/\bperson (\d+)/g, (words, number) => session.person(Number(number))?.name || words);
  const row = (cause) => h("tr", {}, h("td", {}, named(cause.text)), h("td.n", {}, percent(cause.probability)), h("td.n", {}, cause.otherwise.toFixed(2)));
  const head = h("tr", {}, h("th", {}, opening, ", because"), h("th.n", {}, "Sure"), h("th.n", { title: "Its probability without that" }, "Without"));
  return [
    why.supports.length ? h("table", {}, h("thead", {}, head), h("tbody", {}, why.supports.map(row))) : h("p", {}, opening, `${why.missing && `; ${named(why.missing)}`}.`),
    why.rule && h("p.note", {}, `By the rule in ${why.rule.file}, line ${why.rule.line}: `, h("code", {}, why.rule.text)),
  ];
}

function welcome(session, commands) {
  const { notices, events } = session.data;
  const reviewed = events.filter((event) => event.review).length;
  return [
    h("h2", {}, "Choose an event"),
    h("p.meta", {}, `Click one to see why it is there, or go through them by keyboard. ${reviewed} of ${events.length} have been reviewed.`),
    h("div.row.wrap", {}, commands.button("next", "Next event", { hinted: true }), commands.button("doubt", "Most uncertain", { hinted: true })),
    notices.length > 0 && [h("h3", {}, "Notices"), notices.map((notice) => h("p.note", {}, notice))],
  ];
}

function form(session, event) {
  const change = (changes) => session.inTurn(() => changeEvent(session, changes));
  const time = (label, name) => field(label, textbox(clock(event[name], 2), async (text) => change({ [name]: parseClock(text) }), { "data-key": name }));
  const people = [...session.data.people.map(({ number }) => number), null].map((number) => [number, session.called(number)]);
  const who = choice(people, event.person, (person) => change({ person }), { "data-key": "person" });
  return h("div.fields", {}, time("Start", "start_s"), time("End", "end_s"), field("Who", who));
}

export function eventPanel(session, commands) {
  const [top, why] = [h("div.stack"), h("div.stack.reasons")];
  const action = (name, label, attributes) => commands.button(name, label, { hinted: true, ...attributes });
  let [asking, asked] = [];

  function draw() {
    const { lane, event, doubt } = session;
    if (!lane) return refill(top, welcome(session, commands));
    const verdict = event?.review ? h("span.badge.good", {}, `✓ ${event.review}`) : event && h("span.badge.plain", {}, `${percent(event.probability)} sure`);
    const facts = [session.called(lane.person), event?.partner && `with ${session.called(event.partner)}`, event && duration(event.end_s - event.start_s)];
    const title = h("h2", {}, swatch(session.data.activities[lane.activity]), lane.activity);
    const judging = [action("accept", event ? "Accept" : "It happened", { class: "primary" }), action("reject", event ? "Reject" : "It did not")];
    refill(
      top,
      h("div.row", {}, title, h("span.meta.grow", {}, facts.filter(Boolean).join(" · ")), doubt && h("span.badge.caution", {}, "uncertain"), verdict),
      event
        ? [h("div.row.wrap", {}, judging, action("relabel", "Relabel"), action("split", "Split")), form(session, event)]
        : h("div.row.wrap", {}, doubt ? judging : action("add", "New event here")),
    );
  }

  function askWhy() {
    const { lane, event, doubt, time } = session;
    const { start_s, end_s } = doubt ?? event ?? { start_s: time, end_s: time };
    const question = lane && { ...lane, start_s, end_s, revision: session.data.revision };
    if (JSON.stringify(question) === asked || session.tab !== "Event") return;
    const own = (asked = JSON.stringify(question));
    clearTimeout(asking);
    why.classList.add("stale");
    if (!question) return why.replaceChildren();
    asking = setTimeout(async () => {
      const answers = await session.get("why", { ...lane, start_s, end_s });
      if (own !== asked) return;
      const told = answers.filter((each) => !event?.partner || each.partner === event.partner).map((each) => reasons(each, session));
      const silent = lane.activity === "unobserved" ? "This is time in which the picture could not be used." : "The machine says nothing of this, here.";
      refill(why, h("h3", {}, event || doubt ? "Why" : "At the playhead"), told.length ? told : h("p.meta", {}, silent));
      why.classList.remove("stale");
    }, SETTLE_MS);
  }

  session.on("data lane event doubt", draw);
  session.on("data lane event doubt time tab", askWhy);
  draw();
  return h("div", {}, top, why);
}
