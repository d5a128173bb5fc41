// The stretch of time that the timeline shows.

import { clamp } from "../dom.js";

const SHORTEST_S = 1;
const MARGIN = 0.1; // of the window

export class TimeWindow {
  constructor(session) {
    this.session = session;
    this.show(0, session.data.duration_s);
    session.on("time", () => this.#follow());
  }

  show(start_s, length_s) {
    const { duration_s } = this.session.data;
    this.length_s = clamp(length_s, Math.min(SHORTEST_S, duration_s), duration_s);
    this.start_s = clamp(start_s, 0, duration_s - this.length_s);
    this.end_s = this.start_s + this.length_s;
    this.session.set({ window: `${this.start_s} ${this.end_s}` });
  }

  share(time_s) {
    return (time_s - this.start_s) / this.length_s;
  }

  zoom(factor, around_s = this.session.time) {
    const length_s = Math.max(this.length_s / factor, SHORTEST_S);
    this.show(around_s - clamp(this.share(around_s), 0, 1) * length_s, length_s);
  }

  /** Brings a span into view, and zooms in on one that would be too small to see. */
  reveal({ start_s, end_s }) {
    const span_s = end_s - start_s;
    const length_s = Math.min(this.length_s, Math.max(80 * span_s, 30));
    const isShown = length_s === this.length_s && this.start_s <= start_s && end_s <= this.end_s;
    if (!isShown) this.show(start_s - Math.max(MARGIN * length_s, (length_s - span_s) / 2), length_s);
  }

  #follow() {
    const share = this.share(this.session.time);
    if (share < 0 || share > 1) this.show(this.session.time - (share < 0 ? 0.5 : MARGIN) * this.length_s, this.length_s);
  }
}
