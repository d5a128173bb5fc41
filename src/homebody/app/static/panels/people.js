// Who is who: names, the examiner, and tracks that are one person or two.

import { button, choice, field, h, refill, textbox } from "../dom.js";
import { clock } from "../format.js";
import { ask } from "../messages.js";

export function peoplePanel(session) {
  const element = h("div.stack");
  const correct = (action) => session.inTurn(() => session.correct(action));

  function add() {
    const name = h("input", { type: "text", required: "" });
    const note = h("p.note", {}, "For somebody who was never found. Their events are then added by hand.");
    ask("Add a person", [field("Name", name), note], "Add", () => correct({ do: "name", person: null, name: name.value }));
  }

  function card({ number: person, name, colour, examiner, tracked }) {
    const events = session.data.events.filter((event) => event.person === person);
    const [first_s, last_s] = [events[0]?.start_s, events.reduce((last, event) => Math.max(last, event.end_s), 0)];
    const others = session.data.people.filter(({ number }) => number !== person).map(({ number }) => [number, session.called(number)]);
    const keyed = (what) => ({ "data-key": `${what} ${person}`, "aria-label": `${what} person ${person}` });
    const naming = textbox(name, (name) => correct({ do: "name", person, name }), { class: "grow", placeholder: `Person ${person}`, ...keyed("Name of") });
    const isExaminer = h("input", { type: "checkbox", checked: examiner, onchange: () => correct({ do: "examiner", person, examiner: !examiner }), ...keyed("Examiner:") });
    const visit = () => session.seek(first_s, session.select({ person, activity: "present" }));
    return h(
      "div.item",
      {},
      h("div.row", {}, h("b.number", { "--c": colour }, person), naming, h("label.row", {}, isExaminer, "Examiner")),
      h(
        "div.row",
        {},
        h("span.grow.meta", {}, events.length > 0 && button(`${clock(first_s, 0)}–${clock(last_s, 0)}`, visit, { class: "link", title: "Go there" }), !tracked && " not tracked"),
        others.length > 0 && choice([[null, "Same person as…"], ...others], null, (other) => correct({ do: "merge", person, other }), keyed("Merge")),
        tracked && button("Split here", () => correct({ do: "split", person, time_s: session.time }), { title: "From the playhead on, this is somebody else", ...keyed("Split") }),
      ),
    );
  }

  const note = h("p.note.grow", {}, "An examiner stays out of events.csv, the report and the measures.");
  const draw = () => refill(element, session.data.people.map(card), h("div.row", {}, note, button("Add a person", add)));
  session.on("data", draw);
  draw();
  return element;
}
