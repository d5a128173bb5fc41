// The probability curves of the window and its surroundings, about as fine as the screen.

const LEVELS = 254;
const ABSENT = 255;
const POINTS = 2400; // over three windows

export class Curves {
  #held = null;
  #busy = false;

  constructor(session, window, onarrival) {
    Object.assign(this, { session, window, onarrival });
  }

  /** An SVG path and the view box that puts it in the window. */
  of({ person, activity }) {
    const packed = this.#held?.people[person]?.[activity];
    if (!packed) return { d: "", viewBox: `0 0 1 ${LEVELS}` };
    const { start_s, step_s, paths } = this.#held;
    if (!paths.has(packed)) paths.set(packed, outline(atob(packed)));
    return { d: paths.get(packed), viewBox: `${(this.window.start_s - start_s) / step_s} 0 ${this.window.length_s / step_s} ${LEVELS}` };
  }

  async update() {
    const { window, session } = this;
    const [held, { revision, duration_s }] = [this.#held, session.data];
    const serves = held?.revision === revision && held.start_s <= window.start_s && window.end_s <= held.end_s + 1e-6;
    if (this.#busy || (serves && window.length_s > 0.7 * held.length_s)) return;
    const { length_s } = window;
    const [start_s, end_s] = [Math.max(window.start_s - length_s, 0), Math.min(window.end_s + length_s, duration_s)];
    const points = Math.ceil((POINTS * (end_s - start_s)) / (3 * length_s));
    this.#busy = true;
    const people = await session.get("curves", { start_s, end_s, points }).finally(() => (this.#busy = false));
    this.#held = { people, revision, start_s, end_s, length_s, step_s: (end_s - start_s) / points, paths: new Map() };
    this.onarrival();
    this.update();
  }
}

function outline(bytes) {
  let [path, last] = ["", ABSENT];
  for (let x = 0; x <= bytes.length; x++) {
    const level = x < bytes.length ? bytes.charCodeAt(x) : ABSENT;
    if (level === last) continue;
    path += last === ABSENT ? `M${x} ${LEVELS}` : `H${x}`;
    path += `V${level === ABSENT ? LEVELS : LEVELS - level}`;
    last = level;
  }
  return path;
}
