// What the pointer does in the timeline: scrub, zoom, select, and draw or drag events.

import { clamp, drag } from "../dom.js";
import { replaceEvent } from "../editing.js";

const EDGE_PX = 6;
const SNAP_PX = 5;

export class Gestures {
  /** `ruler` spans the window. `preview` is given the event as it is being dragged, then null. */
  constructor(session, window, ruler, preview) {
    Object.assign(this, { session, window, ruler, preview });
  }

  timeAt(e) {
    const box = this.ruler.getBoundingClientRect();
    return this.window.start_s + clamp((e.clientX - box.left) / box.width, 0, 1) * this.window.length_s;
  }

  scrub(down) {
    const seek = (e) => this.session.seek(this.timeAt(e));
    seek(down);
    drag(down, { move: seek });
  }

  wheel(e) {
    const across = e.shiftKey ? e.deltaX || e.deltaY : Math.abs(e.deltaX) > Math.abs(e.deltaY) && e.deltaX;
    if (across) this.window.show(this.window.start_s + across * this.#pixel_s, this.window.length_s);
    else if (e.ctrlKey || e.metaKey || this.ruler.contains(e.target)) this.window.zoom(Math.exp(-clamp(e.deltaY, -40, 40) / 120), this.timeAt(e));
    else return;
    e.preventDefault();
  }

  /** Which end of an event's bar the pointer is on, if the bar is wide enough to have ends. */
  edgeAt(e, bar) {
    const box = bar.getBoundingClientRect();
    const reach_px = Math.min(EDGE_PX, box.width / 3);
    return e.clientX - box.left < reach_px ? "start_s" : box.right - e.clientX < reach_px ? "end_s" : null;
  }

  press(down, lane, event, edge) {
    if (down.button) return;
    const { session } = this;
    const [from_s, snap] = [this.timeAt(down), this.#snapper(lane, event)];
    const dragged = (e) => this.#dragged(lane, event, edge, from_s, this.timeAt(e), e.altKey ? (time_s) => time_s : snap);
    session.select(lane, event);
    session.set({ tab: ["Zones", "Rules", "Trials"].includes(session.tab) && !event ? session.tab : "Event" });
    drag(down, {
      move: (e) => {
        const moved = dragged(e);
        this.preview(moved);
        session.seek(edge ? moved[edge] : event ? moved.start_s : this.timeAt(e));
      },
      end: (e, moved) => {
        if (!moved) return session.seek(from_s);
        const result = dragged(e);
        session.inTurn(() => result.end_s > result.start_s && replaceEvent(session, event, [result])).finally(() => this.preview(null));
      },
    });
  }

  get #pixel_s() {
    return this.window.length_s / this.ruler.clientWidth;
  }

  #dragged(lane, event, edge, from_s, to_s, snap) {
    if (event && !edge) {
      const length_s = event.end_s - event.start_s;
      const start_s = clamp(snap(event.start_s + to_s - from_s), 0, this.session.data.duration_s - length_s);
      return { ...event, start_s, end_s: start_s + length_s };
    }
    const ends_s = [event ? event[edge === "start_s" ? "end_s" : "start_s"] : snap(from_s), snap(to_s)];
    return { ...lane, ...event, start_s: Math.min(...ends_s), end_s: Math.max(...ends_s) };
  }

  /** To where the playhead was, and to the ends of the person's other events. */
  #snapper(lane, event) {
    const others = this.session.data.events.filter((other) => other !== event && other.person === lane.person);
    const isOwn = (time_s) => time_s === event?.start_s || time_s === event?.end_s;
    const stops_s = [this.session.time, ...others.flatMap((other) => [other.start_s, other.end_s])].filter((each) => !isOwn(each));
    return (time_s) => stops_s.find((stop_s) => Math.abs(stop_s - time_s) < SNAP_PX * this.#pixel_s) ?? Number(time_s.toFixed(2));
  }
}
