// The pictures near the playhead, fetched a little ahead of it and kept only in memory.

import { request } from "../api.js";
import { complain } from "../messages.js";

const STRETCH_S = 0.5; // of playing time, in one request
const FRAMES_IN_STRETCH = 15;
const AHEAD_S = 2;
const MOST_KEPT = 600;
const RETRY_MS = 3000;

export class Frames {
  #kept = []; // each stands for time_s to shown_until_s, and is the true frame until end_s
  #busy = false;

  constructor(name, duration_s, onarrival) {
    Object.assign(this, { name, duration_s, onarrival });
  }

  at(time_s, exactly = false) {
    const wanted_s = Math.min(time_s, this.duration_s - 1e-6);
    const covers = (frame, end_s) => frame.time_s <= wanted_s && wanted_s < end_s;
    return this.#kept.find((frame) => covers(frame, frame.end_s)) ?? (exactly ? null : this.#kept.find((frame) => covers(frame, frame.shown_until_s)));
  }

  /** Asks for what is most needed, one request at a time: this frame, then what follows, then what precedes. */
  want(time_s, speed) {
    if (this.#busy) return;
    if (!speed && !this.at(time_s, true)) return this.#fetch(time_s, 0, time_s);
    const pace = Math.max(speed, 1);
    const horizon_s = Math.min(time_s + (speed ? AHEAD_S * pace : STRETCH_S), this.duration_s);
    let reached_s = time_s;
    for (let frame; reached_s < horizon_s && (frame = this.at(reached_s)) && frame.shown_until_s > reached_s; ) reached_s = frame.shown_until_s;
    if (reached_s < horizon_s) return this.#fetch(reached_s, STRETCH_S * pace, time_s);
    const first_s = this.at(time_s)?.time_s;
    if (!speed && first_s > 0 && !this.at(first_s - 1e-6)) this.#fetch(Math.max(first_s - STRETCH_S, 0), STRETCH_S, time_s);
  }

  async #fetch(start_s, length_s, playhead_s) {
    this.#busy = true;
    try {
      const response = await request("review/frames", { name: this.name, start_s, length_s, count: FRAMES_IN_STRETCH });
      const distance = (frame) => Math.abs(frame.time_s - playhead_s);
      this.#kept.push(...unpack(await response.arrayBuffer()));
      if (this.#kept.length > MOST_KEPT) this.#kept = this.#kept.sort((a, b) => distance(a) - distance(b)).slice(0, MOST_KEPT / 2);
    } catch (error) {
      complain(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#busy = false;
    this.onarrival();
  }
}

function unpack(buffer) {
  let offset = 4 + new DataView(buffer).getUint32(0);
  const index = JSON.parse(new TextDecoder().decode(buffer.slice(4, offset)));
  return index.map((frame) => ({ ...frame, jpeg: buffer.slice(offset, (offset += frame.bytes)) }));
}
