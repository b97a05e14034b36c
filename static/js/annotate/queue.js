/** The tasks behind and ahead of the one on the screen. A task is the API's view of an annotation. */

import { api } from "../api.js";

const TASKS_KEPT = 8; // so that going back needs no connection

export const isUnfinished = (task) => task.state === "draft" || task.recheck;

export class Queue {
  #ahead = [];
  #loading = null;
  #newest = 0;
  #kept = new Map();
  #leased = new Set(); // the ids of drafts that have not been submitted or skipped

  /** @param {import("./outbox.js").Outbox} outbox */
  constructor({ project, layer, finished }, outbox) {
    this.project = project;
    this.path = `projects/${encodeURIComponent(project)}/next?layer=${encodeURIComponent(layer.name)}`;
    this.outbox = outbox;
    /** The ids of submitted and skipped annotations, the oldest first. */
    this.finished = finished;
    addEventListener("pagehide", () => this.#giveBack());
  }

  /** The server frees only those that have no work in them. */
  #giveBack() {
    for (const id of this.#leased) {
      if (this.outbox.entries.has(id)) continue;
      api("DELETE", `annotations/${id}/lease`, undefined, { keepalive: true }).catch(() => {});
    }
  }

  /** The next task if it is here already. */
  takeLoaded() {
    return this.#ahead.shift();
  }

  /** The next task, or null when none is left. */
  async take() {
    await this.#loading;
    if (this.#ahead.length) return this.takeLoaded();
    // Until the server has what was submitted, it would hand the same task out again.
    await this.outbox.flush();
    if (this.outbox.obstacle && this.outbox.entries.size) throw this.outbox.obstacle;
    const task = await api("POST", this.path);
    this.#newest = task?.id ?? 0;
    return task && this.arrived(task);
  }

  loadAhead() {
    if (this.#ahead.length || this.#loading || !this.#newest) return;
    this.#loading = api("POST", `${this.path}&after=${this.#newest}`)
      .then((task) => {
        if (!task) return;
        this.#newest = task.id;
        this.#ahead.push(this.arrived(task));
      })
      .catch(() => {}) // `take` asks again, and says what is wrong
      .finally(() => (this.#loading = null));
  }

  /** One of the person's own annotations. */
  async find(id) {
    const waiting = this.#ahead.findIndex((task) => task.id === id);
    if (waiting >= 0) return this.#ahead.splice(waiting, 1)[0];
    return this.#kept.get(id) ?? this.arrived(await api("GET", `annotations/${id}`));
  }

  /** The id of the finished task before this one, if any. */
  before(task) {
    const index = this.finished.indexOf(task?.id);
    return index < 0 ? this.finished.at(-1) : this.finished[index - 1];
  }

  /** Leave a task: an unfinished one comes next again. */
  leave(task) {
    if (isUnfinished(task)) {
      this.#ahead.unshift(task);
      return;
    }
    this.#leased.delete(task.id);
    if (!this.finished.includes(task.id)) this.finished.push(task.id);
    this.#kept.delete(task.id);
    this.#kept.set(task.id, task);
    if (this.#kept.size > TASKS_KEPT) this.#kept.delete(this.#kept.keys().next().value);
  }

  /** Take in a task from the server. What this browser has not yet sent is newer. */
  arrived(task) {
    if (task.state === "draft") this.#leased.add(task.id);
    if (task.state === "skipped") task.note = ""; // it holds the reason, which is no flag
    const entry = this.outbox.entries.get(task.id);
    const work = entry?.work ?? entry?.flying?.work;
    if (entry) entry.task = task;
    if (!work) return task;
    const { spans, dismissed, note, seconds } = work;
    return Object.assign(task, { spans, dismissed, note, seconds, revision: entry.revision });
  }
}
