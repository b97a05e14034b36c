/**
 * Decisions on their way to the server, one at a time and in order. One that cannot be sent is
 * tried again, and leaving meanwhile warns. One that is refused is reported until it is dismissed.
 */

import { isPassing } from "../api.js";
import { fill, h, plural } from "../dom.js";

const RETRY = 2000;
const SLOW = 3000;

export class Sender extends EventTarget {
  /** @type {{what: string, send: () => Promise<unknown>, refused?: () => void}[]} */
  waiting = [];
  #refusals = [];
  #obstacle = null;
  #sending = null;

  /** @param {HTMLElement} notices where problems are told */
  constructor(notices) {
    super();
    this.notices = notices;
    addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  /** `what` names it in a message. `send` may be called again, so a repeat must be harmless. */
  add(item) {
    this.waiting.push(item);
    this.#sending ??= this.#sendAll();
  }

  /** Once all is sent: whether it was taken too. */
  async finished() {
    const known = this.#refusals.length;
    await this.#sending;
    return this.#refusals.length <= known;
  }

  async #sendAll() {
    for (let item; (item = this.waiting[0]); ) {
      const slow = setTimeout(() => this.#report({ message: "The server is slow to answer." }), SLOW);
      const error = await Promise.resolve().then(item.send).then(() => null, (thrown) => thrown);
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
      if (error || this.#obstacle) this.#report(null);
    }
    this.#sending = null;
    this.dispatchEvent(new Event("idle"));
  }

  #report(obstacle) {
    this.#obstacle = obstacle;
    const notice = (message, action) => h("p", { class: "notice error row" }, h("span", { class: "grow" }, message), action);
    const dismiss = (at) => () => (this.#refusals.splice(at, 1), this.#report(this.#obstacle));
    const lapsed = obstacle?.status === 401;
    const unsent = `Not saved yet: ${plural(this.waiting.length, "change")}. Keep this tab open, and all will be sent.`;
    fill(
      this.notices,
      obstacle && notice(
        `${lapsed ? "Your login has lapsed." : obstacle.message} ${unsent}`,
        lapsed && h("a", { class: "button small", href: this.notices.dataset.login, target: "_blank" }, "Sign in"),
      ),
      this.#refusals.map((message, at) => notice(message, h("button", { class: "small", onclick: dismiss(at) }, "Dismiss"))),
    );
  }
}
