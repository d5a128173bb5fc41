// One open recording: what the server last said of it, what is selected, and the changes on their way.

import { get, post } from "./api.js";
import { clamp } from "./dom.js";
import { announce, complain, toast } from "./messages.js";

const POLL_MS = 2000;
const SAME_S = 0.0015;

export const sameLane = (a, b) => Boolean(a && b) && a.person === b.person && a.activity === b.activity;

export const sameEvent = (a, b) =>
  sameLane(a, b) && (a.partner ?? null) === (b.partner ?? null) && Math.abs(a.start_s - b.start_s) + Math.abs(a.end_s - b.end_s) < 2 * SAME_S;

export class Session {
  time = 0;
  lane = null; // {person, activity}
  lanes = []; // those that the timeline shows, from the top
  event = null;
  doubt = null;
  opening = null; // a lane and start_s, while a new event is being timed
  zone = null;
  trial = null;
  tool = null; // "zone" or "marks", while clicks on the picture draw
  tab = "Event";
  waiting = 0;
  problem = "";
  #listeners = {};
  #queue = Promise.resolve();
  #done = [];
  #undone = [];

  constructor(data, vocabulary) {
    Object.assign(this, { data, vocabulary, name: data.name });
    setInterval(() => document.hidden || this.#poll(), POLL_MS);
    addEventListener("focus", () => this.#poll());
    addEventListener("beforeunload", (e) => this.waiting && e.preventDefault());
  }

  /** `topics` are names of this object's fields, with spaces between. */
  on(topics, listener) {
    for (const topic of topics.split(" ")) (this.#listeners[topic] ??= []).push(listener);
  }

  set(fields) {
    const changed = Object.keys(fields).filter((name) => this[name] !== fields[name]);
    Object.assign(this, fields);
    for (const listener of new Set(changed.flatMap((name) => this.#listeners[name] ?? []))) listener();
  }

  seek(time_s) {
    this.set({ time: clamp(time_s, 0, this.data.duration_s) });
  }

  select(lane, event = null, doubt = null) {
    this.set({ lane: lane && { person: lane.person, activity: lane.activity }, event, doubt });
  }

  person(number) {
    return this.data.people.find((person) => person.number === number);
  }

  called(number) {
    return number == null ? "The room" : this.person(number)?.name || `Person ${number}`;
  }

  eventsIn(lane) {
    return this.data.events.filter((event) => sameLane(event, lane));
  }

  get(path, query) {
    return get(`review/${path}`, { name: this.name, ...query });
  }

  /** Tasks take turns, so that each key of a quick typist acts on what the one before it left. */
  inTurn(task) {
    this.set({ waiting: this.waiting + 1 });
    const result = this.#queue.then(task).finally(() => this.set({ waiting: this.waiting - 1 }));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Within `inTurn`. `event` is the one to select afterwards. */
  async change(path, order, event = this.event) {
    const { correction, recording } = await post(`review/${path}`, { name: this.name }, order);
    if (path !== "undo" && correction) this.remember(correction);
    this.#show(recording, event);
  }

  correct(action, event) {
    const { observations, latest } = this.data;
    return this.change("correct", { observations, latest, action }, event).then(() => announce(this.data.history.at(-1).summary));
  }

  remember(correction) {
    this.#done.push(correction);
    this.#undone = [];
  }

  /** This tab's own last step or, when it has none, the last of the history. */
  toUndo() {
    const standing = this.data.history.filter((each) => !each.undone);
    const own = this.#done.findLast((number) => standing.some((each) => each.number === number));
    return standing.find((each) => each.number === own) ?? standing.at(-1);
  }

  toRedo() {
    const undone = this.#undone.map((number) => this.data.history.find((each) => each.number === number));
    return undone.findLast((each) => each.undone);
  }

  async setUndone(correction, undone) {
    if (!correction) return toast(`There is nothing to ${undone ? "undo" : "redo"}.`);
    await this.change("undo", { correction: correction.number, undone });
    (undone ? this.#undone : this.#done).push(correction.number);
    this.set({ data: { ...this.data } });
    toast(`${undone ? "Undid" : "Redid"}: ${correction.summary}`);
  }

  async reload() {
    this.#show(await this.get("recording"), this.event);
  }

  #show(data, wanted) {
    if (data.observations !== this.data.observations) return location.reload();
    const event = data.events.find((each) => sameEvent(each, wanted)) ?? null;
    const lane = event && !sameLane(event, this.lane) ? { person: event.person, activity: event.activity } : this.lane;
    const isThere = lane && (lane.person == null || data.people.some((person) => person.number === lane.person));
    this.set({ data, event, lane: isThere ? lane : null });
  }

  async #poll() {
    if (this.waiting) return;
    const { revision, problem } = await this.get("status").catch((error) => ({ problem: error.message }));
    this.set({ problem });
    if (revision && revision !== this.data.revision && !this.waiting) this.inTurn(() => this.reload()).catch(complain);
  }
}
