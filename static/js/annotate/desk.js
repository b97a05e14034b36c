/** The task on the screen: opening it, saving it, and going to another. It fires "update". */

import { RETRY } from "../api.js";
import { toast } from "../dom.js";
import { Clock } from "./clock.js";
import { Outbox } from "./outbox.js";
import { Queue, isUnfinished } from "./queue.js";

export class Desk extends EventTarget {
  task = null;
  /** Why there is no task: "loading", "done", or the error that keeps the next one away. */
  idle = "loading";
  #clock = new Clock();
  #turn = 0; // counts moves, so that a slow answer to an earlier one is ignored

  /** @param {import("../spans/editor.js").SpanEditor} editor */
  constructor(setup, editor) {
    super();
    this.editor = editor;
    this.outbox = new Outbox(setup.owner);
    this.queue = new Queue(setup, this.outbox);
    editor.addEventListener("change", () => this.save());
  }

  /** @param {object | null} given the task that came with the page */
  async start(given) {
    // Before a reload, the page may have saved this very task while the server was drawing it.
    const isFresh = performance.getEntriesByType("navigation")[0].type === "navigate";
    if (given && isFresh && !this.outbox.entries.size) return this.#open(this.queue.arrived(given));
    const asked = Number(new URLSearchParams(location.search).get("annotation"));
    await this.outbox.flush();
    if (!asked || !(await this.revisit(asked))) await this.#advance();
  }

  #tell() {
    this.dispatchEvent(new Event("update"));
  }

  #open(task) {
    // The labels, the rules or the guidelines may have changed since this page was drawn.
    const outdated = task.layer_version > this.editor.layer.version;
    if (outdated) this.#rest("loading");
    history.replaceState(
      null,
      "",
      isUnfinished(task) ? location.pathname : `?annotation=${task.id}`,
    );
    if (outdated) {
      this.outbox.flush().then(() => location.reload());
      return;
    }
    this.task = task;
    this.#clock.startAt(task.seconds);
    this.dispatchEvent(new Event("opening"));
    this.editor.open({ ...task, text: task.document.text });
    this.#tell();
    this.queue.loadAhead();
  }

  #close() {
    const { task, editor } = this;
    if (!task) return;
    const { spans, suggestions, dismissed } = editor.marks;
    this.queue.leave(
      Object.assign(task, { spans, suggestions, dismissed, seconds: this.#clock.seconds }),
    );
    this.task = null;
  }

  save(submit = false) {
    const { task, editor } = this;
    if (!task) return;
    if (task.state !== "submitted") task.state = submit ? "submitted" : "draft";
    this.outbox.put(task, {
      spans: editor.text.quoted(editor.marks.spans),
      dismissed: editor.marks.dismissed,
      note: task.note,
      seconds: this.#clock.seconds,
      offer_values: true, // for the spans whose offer has not come back yet
      submit,
    });
  }

  flag(note) {
    this.task.note = note;
    this.save();
    this.#tell();
  }

  submit() {
    if (this.task.state !== "submitted") this.dispatchEvent(new Event("submitted"));
    this.#finish();
    this.save(true);
    this.#advance();
  }

  skip(reason) {
    this.#finish();
    if (this.task.state === "draft") this.task.state = "skipped";
    this.outbox.skip(this.task, reason);
    this.#advance();
  }

  #finish() {
    if (isUnfinished(this.task)) this.dispatchEvent(new Event("finished"));
    Object.assign(this.task, { returned: "", recheck: false });
  }

  back() {
    const id = this.queue.before(this.task);
    if (id) this.revisit(id);
    else toast("There is no earlier task here. My history lists them all.");
  }

  /** Open one of the person's own annotations. False if it cannot be had. */
  async revisit(id) {
    if (this.task?.id === id) return true;
    try {
      const task = await this.queue.find(id);
      if (task.layer !== this.editor.layer.name || task.project !== this.queue.project)
        throw new Error("It belongs to another layer.");
      if (this.task?.id === id) return true;
      this.#turn++;
      this.#close();
      this.#open(task);
      return true;
    } catch (error) {
      toast(`That task cannot be opened. ${error.message}`);
      return false;
    }
  }

  async #advance() {
    const turn = ++this.#turn;
    this.#close();
    let task = this.queue.takeLoaded();
    if (!task) this.#rest("loading");
    while (task === undefined && turn === this.#turn) {
      try {
        task = await this.queue.take();
      } catch (error) {
        if (turn === this.#turn) this.#rest(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      }
    }
    if (turn !== this.#turn) {
      if (task && task.id !== this.task?.id) this.queue.leave(task);
    } else if (task) this.#open(task);
    else this.#rest("done");
  }

  #rest(why) {
    this.idle = why;
    history.replaceState(null, "", location.pathname);
    this.#tell();
  }
}
