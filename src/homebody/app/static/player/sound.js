// The recording's sound, kept in step with the playhead.

import { request } from "../api.js";
import { Stretches } from "./stretches.js";

const STRETCH_S = 10;
const MOST_DRIFT_S = 0.08;

export class Sound {
  #context = new AudioContext();
  #sources = new Map();
  #origin_s = 0; // when the recording's start is, on the context's clock

  constructor(name) {
    const load = async (query) => this.#context.decodeAudioData(await (await request("review/sound", { name, ...query })).arrayBuffer());
    this.stretches = new Stretches(STRETCH_S, load);
  }

  follow(time_s) {
    this.#context.resume();
    const now_s = this.#context.currentTime;
    const origin_s = now_s - time_s - (this.#context.outputLatency ?? 0);
    if (Math.abs(origin_s - this.#origin_s) > MOST_DRIFT_S) this.stop();
    if (!this.#sources.size) this.#origin_s = origin_s;
    for (const stretch of [time_s, time_s + STRETCH_S].map((each_s) => this.stretches.at(each_s))) {
      if (!stretch?.content || this.#sources.has(stretch.start_s)) continue;
      const [source, due_s] = [new AudioBufferSourceNode(this.#context, { buffer: stretch.content }), this.#origin_s + stretch.start_s];
      source.connect(this.#context.destination);
      source.start(Math.max(due_s, now_s), Math.max(now_s - due_s, 0));
      this.#sources.set(stretch.start_s, source);
    }
  }

  stop() {
    for (const source of this.#sources.values()) source.stop();
    this.#sources.clear();
  }
}
