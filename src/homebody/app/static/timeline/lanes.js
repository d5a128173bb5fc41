// One lane for each person and activity: its curve, and its events within the window.

import { h, svg, swatch } from "../dom.js";
import { clock, duration } from "../format.js";
import { sameLane } from "../session.js";

const NARROWEST_PX = 3;

export const spanStyle = (window, { start_s, end_s }) => {
  const [left, right] = [Math.max(window.share(start_s), -0.02), Math.min(window.share(end_s), 1.02)];
  return { "--x": left, "--w": right - left };
};

export class Lane {
  #bars = h("div.bars");
  #path = svg("path");
  #curve = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" }, this.#path);

  /** `title` takes the place of the activity's name. */
  constructor(session, lane, events, gestures, title) {
    Object.assign(this, { session, lane, events, gestures });
    const colour = session.data.activities[lane.activity] ?? "#8b98a9";
    const total_s = events.reduce((sum, event) => sum + event.end_s - event.start_s, 0);
    const name = title ?? [swatch(colour), h("span.grow", { title: lane.activity }, lane.activity)];
    const label = h("div.label", { onclick: () => session.select(lane) }, name, h("span.meta", {}, events.length > 0 && duration(total_s)));
    const track = h("div.track", { onpointerdown: (e) => e.target.closest(".bar") || gestures.press(e, lane, null) }, this.#curve, this.#bars);
    const identity = { "data-person": lane.person ?? "", "data-activity": lane.activity };
    this.element = h("div.lane", { "--c": colour, ".heading": title, ...identity }, label, track);
  }

  draw(window, curves, width_px, preview) {
    const { d, viewBox } = curves.of(this.lane);
    this.#curve.setAttribute("viewBox", viewBox);
    if (this.#path.getAttribute("d") !== d) this.#path.setAttribute("d", d);
    const { lane, event: chosen, doubt } = this.session;
    this.element.classList.toggle("chosen", sameLane(lane, this.lane));
    const extras = { doubt, preview };
    this.#bars.replaceChildren(
      ...this.#visible(window, width_px).map((event) => this.#bar(window, event, event === chosen)),
      ...Object.keys(extras).flatMap((kind) => (sameLane(extras[kind], this.lane) ? h(`div.${kind}`, spanStyle(window, extras[kind])) : [])),
    );
  }

  /** Less those that the bar before them would hide, so that a day draws as quickly as a minute. */
  #visible(window, width_px) {
    let covered_s = -Infinity;
    return this.events.filter((event) => {
      const isHidden = event.end_s < covered_s && event !== this.session.event;
      if (isHidden || event.end_s < window.start_s || event.start_s > window.end_s) return false;
      covered_s = Math.max(covered_s, event.start_s + (NARROWEST_PX * window.length_s) / width_px);
      return true;
    });
  }

  #bar(window, event, chosen) {
    const { gestures } = this;
    const bar = h("div.bar", {
      ...spanStyle(window, event),
      ".chosen": chosen,
      ".reviewed": event.review,
      title: `${event.activity}, ${clock(event.start_s)} to ${clock(event.end_s)}: ${event.review ?? event.probability?.toFixed(2)}`,
      onpointerdown: (e) => {
        e.stopPropagation();
        gestures.press(e, this.lane, event, gestures.edgeAt(e, bar));
      },
      onpointermove: (e) => bar.classList.toggle("edge", Boolean(gestures.edgeAt(e, bar))),
    });
    return bar;
  }
}
