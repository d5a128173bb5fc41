// Something that the server gives in equal stretches of time, of which the last few are kept.

const MOST_KEPT = 12;

export class Stretches {
  #kept = new Map();

  constructor(length_s, load, onarrival = () => {}) {
    Object.assign(this, { length_s, load, onarrival });
  }

  /** The one that holds this time, if it has come. It is asked for if need be. */
  at(time_s) {
    const start_s = Math.floor(time_s / this.length_s) * this.length_s;
    if (!this.#kept.has(start_s) && [...this.#kept.values()].every(Boolean)) this.#fetch(start_s, this.#kept);
    return this.#kept.get(start_s);
  }

  forget() {
    this.#kept = new Map();
  }

  async #fetch(start_s, kept) {
    if (kept.size >= MOST_KEPT) kept.delete(kept.keys().next().value);
    kept.set(start_s, null);
    const content = await this.load({ start_s, length_s: this.length_s }).catch(() => null);
    kept.set(start_s, { start_s, content });
    this.onarrival();
  }
}
