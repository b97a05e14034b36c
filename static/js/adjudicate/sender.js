/**
 * Decisions on their way to the server, one at a time and in order. One that cannot be sent is
 * tried again. Each is in the browser's storage until it has arrived, so the next page of
 * adjudication sends what this one could not. One that is refused is reported until it is dismissed.
 *
 * @typedef {{request?: unknown[], undone?: boolean}} Kept arguments for `api`, and whether to undo its step
 */

import { RETRY, SLOW, api, isPassing } from "../api.js";
import { fill, h, plural } from "../dom.js";
import { Unsent } from "../unsent.js";

export class Sender extends EventTarget {
  /** @type {{what: string, send: () => Promise<unknown>, refused?: () => void, kept?: () => Kept}[]} */
  waiting = [];
  #refusals = [];
  #obstacle = null;
  #sending = null;
  #storage;
  #stored = true;

  /**
   * @param {HTMLElement} notices where problems are told
   * @param {string} owner keeps what is stored apart from other people's and layers'
   */
  constructor(notices, owner) {
    super();
    this.notices = notices;
    this.#storage = new Unsent(`goldspan:unsent-decisions:${owner}`);
    this.#storage.adopt((left) => {
      for (const kept of left) this.addRequest(kept);
      return this.#stored;
    });
    addEventListener("pageshow", ({ persisted }) => {
      if (!persisted) return;
      this.waiting = []; // another page may have sent them meanwhile
      location.reload();
    });
    addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  /** `what` names it in a message. `send` may be called again, so a repeat must be harmless. */
  add(item) {
    this.waiting.push(item);
    this.#store();
    if (this.#obstacle) this.#report(this.#obstacle);
    this.#sending ??= this.#sendAll();
  }

  /** Add one that needs nothing of the page. @param {Kept & {what: string}} kept */
  addRequest(kept) {
    const send = async () => {
      const made = await api(...kept.request);
      if (kept.undone && made.step) await api("DELETE", `steps/${made.step}`);
    };
    this.add({ what: kept.what, send, kept: () => kept });
  }

  /** Once all is sent: whether it was taken too. */
  async finished() {
    const known = this.#refusals.length;
    await this.#sending;
    return this.#refusals.length <= known;
  }

  #store() {
    const unsent = this.waiting
      .map(({ what, kept }) => ({ what, ...kept?.() }))
      .filter(({ request }) => request);
    this.#stored = unsent.length ? this.#storage.put("", unsent) : this.#storage.remove("");
  }

  async #sendAll() {
    for (let item; (item = this.waiting[0]);) {
      const slow = setTimeout(
        () => this.#report({ message: "The server is slow to answer." }),
        SLOW,
      );
      const error = await Promise.resolve()
        .then(item.send)
        .then(
          () => null,
          (thrown) => thrown,
        );
      clearTimeout(slow);
      if (error && isPassing(error)) {
        this.#report(error);
        await new Promise((resume) => setTimeout(resume, RETRY));
        continue;
      }
      this.waiting.shift();
      if (error) {
        this.#refusals.push(`${item.what} was not saved. ${error.message}`);
        item.refused?.();
      }
      this.#store();
      if (error || this.#obstacle) this.#report(null);
    }
    this.#sending = null;
    this.dispatchEvent(new Event("idle"));
  }

  #report(obstacle) {
    this.#obstacle = obstacle;
    const notice = (message, action) =>
      h("p", { class: "notice error row" }, h("span", { class: "grow" }, message), action);
    const dismiss = (at) => () => {
      this.#refusals.splice(at, 1);
      this.#report(this.#obstacle);
    };
    const lapsed = obstacle?.status === 401;
    const kept = this.#stored
      ? "All is kept in this browser, and sent as soon as it can be."
      : "This browser cannot store them, so keep the page open.";
    const unsent = `Not saved yet: ${plural(this.waiting.length, "change")}. ${kept}`;
    fill(
      this.notices,
      obstacle &&
        notice(
          `${lapsed ? "Your login has lapsed." : obstacle.message} ${unsent}`,
          lapsed &&
            h(
              "a",
              { class: "button small", href: this.notices.dataset.login, target: "_blank" },
              "Sign in",
            ),
        ),
      this.#refusals.map((message, at) =>
        notice(message, h("button", { class: "small", onclick: dismiss(at) }, "Dismiss")),
      ),
    );
  }
}
