// Every correction ever made to the recording, each of which can be undone by itself.

import { button, h, refill } from "../dom.js";
import { count } from "../format.js";
import { importButton } from "../importing.js";

const MOST_SHOWN = 100; // unless more are asked for

export const needsAttention = (each) => each.unmatched || each.replaced;

export function historyPanel(session) {
  const element = h("div.stack");
  const importing = importButton(session.name, (made) => session.inTurn(() => session.reload(made.forEach((number) => session.remember(number)))));
  let limit = MOST_SHOWN;

  function row(each) {
    const { summary, undone, unmatched, replaced } = each;
    const made = new Date(each.made).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const warning = unmatched ? "Nobody is now found at that time and place." : replaced && "A file has since taken its place.";
    const flip = () => session.inTurn(() => session.setUndone(each, !undone && !replaced));
    return h(
      "div.row.entry",
      { ".undone": undone },
      h("div.grow", {}, h("p", {}, summary), h("p.note", {}, made, warning && h("span.badge.caution", {}, warning))),
      button(replaced ? "Apply again" : undone ? "Redo" : "Undo", flip, { class: "link", "data-key": each.number }),
    );
  }

  function draw() {
    const { history } = session.data;
    const ordered = history.toReversed().sort((a, b) => needsAttention(b) - needsAttention(a));
    const total = h("span.meta.grow", {}, history.length ? count(history.filter((each) => !each.undone).length, "correction") : "No corrections yet.");
    const more = history.length > limit && button("Show all", () => draw((limit = Infinity)));
    refill(element, h("div.row", {}, total, importing), h("div", {}, ordered.slice(0, limit).map(row)), more);
  }

  session.on("data", draw);
  draw();
  return element;
}
