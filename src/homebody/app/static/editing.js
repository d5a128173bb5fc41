// Moving through the events and correcting them. Each function that changes anything runs within `inTurn`.

import { field, h } from "./dom.js";
import { clock } from "./format.js";
import { announce, ask, toast } from "./messages.js";
import { sameLane } from "./session.js";

export const describe = (session, event) =>
  `${session.called(event.person)}, ${event.activity}, ${clock(event.start_s)} to ${clock(event.end_s)}`;

export function replaceEvent(session, old, events, chosen = events[0] ?? null) {
  return session.correct({ do: "event", old, new: events }, chosen);
}

function chosenEvent(session) {
  if (!session.event) throw new Error("Choose an event first: click it, or press N.");
  return session.event;
}

function goTo(session, window, lane, event, doubt) {
  session.select(lane, event, doubt);
  window.reveal(doubt ?? event);
  session.seek((doubt ?? event).start_s);
  session.set({ tab: "Event" });
}

/** Along the lane, then on to the next lane that has any. */
function neighbour(session, direction) {
  const { event: chosen, lane, lanes, time } = session;
  const ordered = lanes.flatMap((each) => session.eventsIn(each));
  if (chosen) return ordered[ordered.indexOf(chosen) + direction];
  const place = (each) => lanes.findIndex((other) => sameLane(other, each));
  const here = place(lane);
  const isBeyond = (event) => direction * (place(event) - here || (direction > 0 ? event.end_s : event.start_s) - time) > 0;
  return direction > 0 ? ordered.find(isBeyond) : ordered.findLast(isBeyond);
}

export function stepEvent(session, window, direction) {
  const event = neighbour(session, direction);
  if (!event) return toast(`That was the ${direction > 0 ? "last" : "first"} event.`);
  goTo(session, window, event, event);
  announce(describe(session, event));
}

export function stepLane(session, direction) {
  const { lanes, time } = session;
  const lane = lanes[lanes.findIndex((each) => sameLane(each, session.lane)) + direction];
  if (!lane) return;
  const event = session.eventsIn(lane).find(({ start_s, end_s }) => start_s <= time && time < end_s);
  session.select(lane, event);
  announce(event ? describe(session, event) : `${session.called(lane.person)}, ${lane.activity}`);
}

export function stepDoubt(session, window, direction) {
  const { doubts } = session.data;
  if (!doubts.length) return toast("No uncertain stretch is left.");
  const weight_s = session.doubt?.weight_s ?? Infinity; // by weight, since a correction takes one off the list
  const next = direction > 0 ? doubts.find((each) => each.weight_s < weight_s) : doubts.findLast((each) => each.weight_s > weight_s);
  const doubt = next ?? doubts.at(direction > 0 ? 0 : -1);
  const event = session.eventsIn(doubt).find(({ start_s, end_s }) => start_s < doubt.end_s && doubt.start_s < end_s);
  goTo(session, window, doubt, event, doubt);
  announce(`Uncertain: ${describe(session, doubt)}`);
}

/** Then on to the next event or, if this one was reached as a doubt, to the next doubt. */
export async function judge(session, window, accepted) {
  const { doubt } = session;
  const unrecognised = doubt && !session.event && { ...doubt };
  const event = unrecognised || chosenEvent(session);
  const next = neighbour(session, 1);
  await replaceEvent(session, unrecognised && accepted ? null : event, accepted ? [event] : [], doubt ? event : (next ?? event));
  if (doubt) stepDoubt(session, window, 1);
  else if (next && session.event) goTo(session, window, session.event, session.event);
}

export function changeEvent(session, changes) {
  const event = chosenEvent(session);
  return replaceEvent(session, event, [{ ...event, ...changes }]);
}

export function slideEvent(session, time_s) {
  const { start_s, end_s } = chosenEvent(session);
  return changeEvent(session, { start_s: time_s, end_s: Math.min(time_s + end_s - start_s, session.data.duration_s) });
}

export function splitEvent(session, time_s) {
  const event = chosenEvent(session);
  if (time_s <= event.start_s || time_s >= event.end_s) throw new Error("Put the playhead inside the event to split it there.");
  const parts = [{ ...event, end_s: time_s }, { ...event, start_s: time_s }];
  return replaceEvent(session, event, parts, parts[1]);
}

/** The start of a known name is enough, if only one begins so. Any other text is a new activity. */
function askActivity(session, title, value) {
  const names = Object.keys(session.data.activities);
  const input = h("input", { type: "text", value, list: "activities", required: "", autocomplete: "off" });
  const meant = () => {
    const typed = input.value.trim();
    const begun = names.filter((name) => name.startsWith(typed.toLowerCase()));
    return begun.length === 1 ? begun[0] : typed;
  };
  const note = h("p.note", { "aria-live": "polite" }, "Type the first letters, or a new name.");
  input.addEventListener("input", () => (note.textContent = `${names.includes(meant()) ? "Enter takes" : "A new activity:"} ${meant()}`));
  const known = h("datalist", { id: "activities" }, names.map((name) => h("option", { value: name })));
  return ask(title, [field("Activity", input), known, note], "Save", meant);
}

export async function relabel(session, player) {
  const event = chosenEvent(session);
  player.pause();
  const activity = await askActivity(session, "Relabel the event", event.activity);
  if (activity) await changeEvent(session, { activity });
}

/** The first call marks the start and the second the end, so an event can be timed while the video plays. */
export async function timeEvent(session, player, time_s) {
  const { opening } = session;
  if (!opening) {
    const lane = session.lane ?? session.lanes.find((each) => each.person != null) ?? { person: null, activity: "unobserved" };
    session.set({ opening: { ...lane, start_s: time_s } });
    return toast(`An event of ${session.called(lane.person)} starts at ${clock(time_s)}. Press E again at its end.`);
  }
  session.set({ opening: null });
  player.pause();
  const span = { start_s: Math.min(opening.start_s, time_s), end_s: Math.max(opening.start_s, time_s) };
  const activity = await askActivity(session, `New event, ${clock(span.start_s)} to ${clock(span.end_s)}`, opening.activity);
  if (activity) await replaceEvent(session, null, [{ ...opening, ...span, activity }]);
}
