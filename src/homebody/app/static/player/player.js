// The clock. It waits for the pictures, so the playhead never runs ahead of what is shown.

import { Frames } from "./frames.js";
import { Sound } from "./sound.js";
import { Stretches } from "./stretches.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const FIGURES_S = 20;
const LONGEST_TICK_S = 0.25; // a hidden tab gets no ticks, and should not jump when it is shown again
const STEP_WITHOUT_VIDEO_S = 0.1;

export class Player {
  #sound;
  #stop_s = Infinity;
  #request;

  constructor(session) {
    this.session = session;
    const refresh = () => this.#refresh();
    this.frames = new Frames(session.name, session.data.duration_s, refresh);
    this.figures = new Stretches(FIGURES_S, (query) => session.get("figures", query), refresh);
    const remembered = { privacy: localStorage.privacy === "true", muted: localStorage.muted === "true" };
    session.set({ playing: false, speed: 1, film: null, shown: {}, ...remembered });
    session.on("time privacy film playing speed", refresh);
    session.on("privacy muted", () => Object.assign(localStorage, { privacy: session.privacy, muted: session.muted }));
    session.on("data", () => refresh(this.figures.forget()));
    session.get("film").then((film) => session.set({ film }));
    refresh();
  }

  get showsVideo() {
    const { film, privacy } = this.session;
    return Boolean(film) && !film.missing && !privacy;
  }

  play(stop_s = Infinity) {
    const { session } = this;
    this.pause();
    if (session.time >= session.data.duration_s) session.seek(0);
    this.#stop_s = Math.min(stop_s, session.data.duration_s);
    session.set({ playing: true });
    let last_ms = performance.now();
    const tick = (now_ms) => {
      this.#request = requestAnimationFrame(tick);
      this.#advance(Math.min(Math.max(now_ms - last_ms, 0) / 1000, LONGEST_TICK_S));
      last_ms = now_ms;
    };
    this.#request = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.#request);
    this.#sound?.stop();
    this.session.set({ playing: false });
  }

  step(direction) {
    const { session } = this;
    this.pause();
    if (!this.showsVideo) return session.seek(session.time + direction * STEP_WITHOUT_VIDEO_S);
    const frame = this.frames.at(session.time, true);
    if (!frame) return;
    const before_s = frame.time_s - 1e-6;
    session.seek(direction > 0 ? frame.end_s : (this.frames.at(before_s, true)?.time_s ?? before_s));
  }

  #advance(elapsed_s) {
    const { session } = this;
    const next_s = Math.min(session.time + elapsed_s * session.speed, this.#stop_s);
    if (this.showsVideo && !(this.frames.at(session.time) && this.frames.at(next_s))) {
      session.seek(Math.max(session.time, Math.min(next_s, this.frames.at(session.time)?.shown_until_s ?? 0)));
      return this.#sound?.stop();
    }
    session.seek(next_s);
    if (next_s >= this.#stop_s) return this.pause();
    const audible = this.showsVideo && session.film.has_sound && !session.muted && session.speed === 1;
    if (audible) (this.#sound ??= new Sound(session.name)).follow(next_s);
    else this.#sound?.stop();
  }

  /** Sets `shown`: the frame, and the analysed instant that goes with it. */
  #refresh() {
    const { session } = this;
    if (this.showsVideo) this.frames.want(session.time, session.playing ? session.speed : 0);
    const frame = this.showsVideo ? this.frames.at(session.time) : null;
    if (this.showsVideo && !frame) return;
    const time_s = frame?.time_s ?? session.time;
    const stretch = this.figures.at(time_s);
    if (session.playing && stretch) this.figures.at(time_s + FIGURES_S / 2);
    const instant = stretch ? stretch.content?.findLast((each) => each.time_s <= time_s + 1e-6) : null;
    const { shown } = session;
    if (shown.frame !== frame || shown.instant !== instant) session.set({ shown: { frame, instant } });
  }
}
