/** Saying whether the work is saved and, when it cannot be, what to do. */

import { SLOW } from "../api.js";
import { byId, fill, h } from "../dom.js";
import { resolveClash } from "./clash.js";

/** @param {import("./desk.js").Desk} desk */
export function showSaveState(desk) {
  const { outbox } = desk;
  const [state, problem] = [byId("save-state"), byId("problem")];
  const asked = new WeakSet();
  let waitingSince = null;
  let slowTimer;
  let shown;

  const refused = () => [...outbox.entries.values()].find((entry) => entry.refusal);
  const isSlow = () => performance.now() - waitingSince >= SLOW;
  const isStuck = () =>
    outbox.entries.size > 0 &&
    Boolean(isSlow() || outbox.obstacle || refused() || !navigator.onLine);

  function update() {
    const waiting = outbox.entries.size > 0;
    waitingSince = waiting ? (waitingSince ?? performance.now()) : null;
    clearTimeout(slowTimer);
    if (waiting) slowTimer = setTimeout(update, SLOW);
    const [kind, words] = isStuck()
      ? ["unsaved", "Not saved"]
      : waiting
        ? ["saving", "Saving…"]
        : ["saved", "Saved"];
    state.className = `save-state ${kind}`;
    if (state.textContent !== words) state.textContent = words;

    const entry = refused();
    const [message, action] = entry ? refusal(entry) : waiting ? obstacle() : [];
    problem.hidden = !message;
    if (message !== shown) fill(problem, h("span", { class: "grow" }, message), action);
    shown = message;
    if (entry?.refusal.status === 409 && entry.id === desk.task?.id && !asked.has(entry.refusal))
      resolve(entry);
  }

  function obstacle() {
    if (!outbox.obstacle) return [];
    const kept = outbox.stored
      ? "Your work is kept in this browser"
      : "Keep this tab open: your work is only here";
    if (outbox.obstacle.status !== 401)
      return [`${outbox.obstacle.message} ${kept}, and is sent as soon as it can be.`];
    const link = h(
      "a",
      { class: "button small", href: problem.dataset.login, target: "_blank" },
      "Sign in",
    );
    return [`Your login has lapsed. ${kept}, and is sent once you have signed in again.`, link];
  }

  function refusal(entry) {
    const { status, message } = entry.refusal;
    const button = (name, onclick) => h("button", { class: "small", onclick }, name);
    const words = `Your work on “${entry.title}” is not saved. ${message}`;
    const here = entry.id === desk.task?.id;
    if (status === 409)
      return [
        words,
        button("Compare", () =>
          desk.task?.id === entry.id ? resolve(entry) : desk.revisit(entry.id),
        ),
      ];
    if (status === 400 || status === 413)
      return here
        ? [`${words} Change it, and it is saved.`]
        : [words, button("Open it", () => desk.revisit(entry.id))];
    return [
      words,
      [
        button("Try again", () => outbox.rebase(entry, entry.revision)),
        button("Discard it", () => outbox.discard(entry)),
      ],
    ];
  }

  function resolve(entry) {
    asked.add(entry.refusal);
    resolveClash(desk, entry);
  }

  outbox.addEventListener("update", update);
  outbox.addEventListener("saved", () => (waitingSince = performance.now()));
  desk.addEventListener("update", update);
  addEventListener("beforeunload", (event) => isStuck() && event.preventDefault());
}
