/**
 * Work on its way to the server. It waits in the browser's storage until the server has it, so it
 * outlives a lost connection, a lapsed login and a closed tab. It fires "saved" for each request that
 * arrives, and "update" as its state changes.
 *
 * @typedef {object} Entry one annotation's unsent work
 * @property {number} id
 * @property {string} title
 * @property {number} revision the one that the work was based on
 * @property {object} [work] the newest body for a save, not yet sent
 * @property {string} [skip] a reason, when the task is to be skipped after that
 * @property {{work?: object, skip?: string}} [flying] what was sent, and may or may not have arrived
 * @property {import("../api.js").ApiError} [refusal] an answer that only the person can deal with
 * @property {{revision: number}} [task] what holds this work on the page, and learns each new revision
 */

import { RETRY, api, isPassing } from "../api.js";
import { Unsent } from "../unsent.js";

const PAUSE = 400; // so that a run of edits is one save
const MOST_AT_EXIT = 60_000; // bytes that a browser will still send for a closed page

/** Newer work replaces older, but a submission that is still waiting stays one. */
const superseding = (older, newer) => ({
  ...newer,
  submit: Boolean(older?.submit || newer.submit),
});

export class Outbox extends EventTarget {
  /** @type {Map<number, Entry>} */
  entries = new Map();
  /** Why nothing can be sent for now. @type {import("../api.js").ApiError | null} */
  obstacle = null;
  #storage;
  #sending = null;
  #timer;
  #due = Infinity;
  #unstored = new Set(); // the ids of entries that have changed since they were stored

  constructor(owner) {
    super();
    this.#storage = new Unsent(`goldspan:unsent:${owner}:`);
    this.#storage.adopt((entry) => this.#adopt(entry));
    for (const type of ["online", "focus"]) addEventListener(type, () => this.flush());
    addEventListener("pagehide", () => this.#leave());
    document.addEventListener("visibilitychange", () => this.flush());
  }

  /** Whether the browser's storage holds all that is unsent. */
  get stored() {
    return this.#unstored.size === 0;
  }

  #adopt(entry) {
    if (this.entries.has(entry.id)) return false; // a second tab's: it waits for the next round
    this.entries.set(entry.id, entry);
    this.#store(entry);
    return this.stored;
  }

  #store({ task, refusal, ...kept }) {
    if (this.#storage.put(kept.id, kept)) this.#unstored.delete(kept.id);
    else this.#unstored.add(kept.id);
  }

  #entryFor(task) {
    if (!this.entries.has(task.id)) {
      this.entries.set(task.id, {
        id: task.id,
        title: task.document.id,
        revision: task.revision,
        task,
      });
    }
    this.#unstored.add(task.id);
    return this.entries.get(task.id);
  }

  /** Save a task's work. */
  put(task, work) {
    const entry = this.#entryFor(task);
    entry.work = superseding(entry.work, work);
    delete entry.skip;
    if (entry.refusal?.status !== 409) delete entry.refusal;
    this.#flushIn(work.submit ? 0 : PAUSE);
  }

  skip(task, reason) {
    this.#entryFor(task).skip = reason;
    this.#flushIn(0);
  }

  /** The person has seen the other version, so the work now goes on top of its revision. */
  rebase(entry, revision) {
    this.#revise(entry, revision);
    delete entry.refusal;
    this.#flushIn(0);
  }

  discard(entry) {
    this.entries.delete(entry.id);
    this.#unstored.delete(entry.id);
    this.#storage.remove(entry.id);
    this.#tell();
  }

  #revise(entry, revision) {
    entry.revision = revision;
    if (entry.task) entry.task.revision = revision;
  }

  #flushIn(delay) {
    // Never put off: someone who edits without a pause is still saved as they go.
    const due = performance.now() + delay;
    if (due < this.#due) {
      this.#due = due;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        this.#due = Infinity;
        this.flush();
      }, delay);
    }
    this.#tell();
  }

  #tell() {
    this.dispatchEvent(new Event("update"));
  }

  /** Store everything, and try to send it. Done when nothing more can be sent for now. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      if (this.#sendable) this.#flushIn(this.obstacle ? RETRY : PAUSE);
      else this.#tell();
    });
    for (const id of [...this.#unstored]) this.#store(this.entries.get(id));
    return this.#sending;
  }

  get #sendable() {
    return [...this.entries.values()].find((entry) => !entry.refusal);
  }

  async #sendAll() {
    for (let entry; (entry = this.#sendable);) {
      try {
        await this.#send(entry);
        this.obstacle = null;
      } catch (error) {
        this.obstacle = isPassing(error) ? error : null;
        if (this.obstacle) return;
        this.#refused(entry, error);
      }
    }
  }

  /** A request whose answer was lost goes again unchanged, so the server knows it for a repeat. */
  async #send(entry, options) {
    if (!entry.flying) {
      const step = entry.work ? "work" : "skip";
      entry.flying = { [step]: entry[step] };
      delete entry[step];
      this.#store(entry);
    }
    const { id, revision, flying } = entry;
    const saved = flying.work
      ? await api("PUT", `annotations/${id}`, { ...flying.work, revision }, options)
      : await api("POST", `annotations/${id}/skip`, { reason: flying.skip, revision }, options);
    if (entry.flying !== flying) return;
    delete entry.flying;
    this.#revise(entry, saved.revision);
    this.dispatchEvent(new CustomEvent("saved", { detail: flying }));
    if (entry.work || entry.skip !== undefined) this.#store(entry);
    else this.discard(entry);
  }

  #refused(entry, error) {
    const { work, skip } = entry.flying;
    delete entry.flying;
    if (work) entry.work = superseding(work, entry.work ?? work);
    else entry.skip ??= skip;
    entry.refusal = error;
    this.#store(entry);
  }

  #leave() {
    for (const entry of this.entries.values()) {
      this.#store(entry);
      const small = JSON.stringify(entry.work ?? "").length * 3 < MOST_AT_EXIT;
      if (small && !entry.flying && !entry.refusal)
        this.#send(entry, { keepalive: true }).catch(() => {});
    }
  }
}
