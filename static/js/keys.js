/** A page's keys: on any keyboard layout, never inside a field, and listed by `?`. */

import { h, modal } from "./dom.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys such as "A", "Shift+1", "Ctrl+Alt+Shift+Z", "Enter" or "/"
 * @property {(name: string) => unknown} run returns false to leave the key to the next binding
 * @property {string} [does] for the list of keys, which leaves out a binding without it
 * @property {string} [group] its heading in that list
 * @property {string[]} [shown] what that list shows in place of `keys`
 * @property {boolean} [repeats] whether holding the key down runs it again
 */

const FIELDS = "input, textarea, select, [contenteditable]";
const CONTROLS = "a, button, summary";
const GLYPHS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const HELP = { keys: ["?"], run: showKeys };

let active = { bindings: [], within: null };

/**
 * Make these the keys in use. Of two bindings for one key, the earlier is asked first.
 * @param {Binding[]} bindings
 * @param {HTMLDialogElement} [within] the one dialog in which they apply; otherwise in none
 * @returns {() => void} puts back the keys that were in use before
 */
export function useKeys(bindings, within = null) {
  const before = active;
  active = { bindings: [...bindings, HELP], within };
  return () => (active = before);
}

/**
 * The names that a key press may go by, the likeliest first. A Latin letter is the one on the
 * key's cap. Digits, and the keys of other scripts, go by where the key is.
 * @param {KeyboardEvent} event
 */
function namesOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const held = (ctrlKey || metaKey ? "Ctrl+" : "") + (altKey ? "Alt+" : "");
  const shifted = held + (shiftKey ? "Shift+" : "");
  if (key.length > 1 && key !== "Dead") return [shifted + key];
  if (key === " ") return [`${shifted}Space`];
  if (/[a-z]/i.test(key) && key !== "Dead") return [shifted + key.toUpperCase()];
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const typed = held + key.toUpperCase();
  if (place) return /\d/.test(key) ? [shifted + place, typed] : [typed, shifted + place];
  return code === "Slash" ? [typed, held + (shiftKey ? "?" : "/")] : [typed];
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!key || event.defaultPrevented || event.isComposing || target.closest(FIELDS)) return;
  if ([...document.querySelectorAll("dialog[open]")].at(-1) != active.within) return;
  const presses = !event.shiftKey && ["Enter", " "].includes(key);
  if (target.closest(CONTROLS) && (presses || key === "Tab")) return;
  for (const name of namesOf(event)) {
    for (const binding of active.bindings) {
      if (!binding.keys.includes(name)) continue;
      if ((event.repeat && !binding.repeats) || binding.run(name) !== false) {
        return event.preventDefault();
      }
    }
  }
});

// A clicked button must not keep the focus, or the next Enter would press it again.
document.addEventListener("click", ({ target, detail }) => {
  if (detail) target.closest("button, summary")?.blur();
});

/** "Shift+A" as key caps. */
export const caps = (name) => name.split(/\+(?=.)/).map((key) => h("kbd", {}, GLYPHS[key] ?? key));

export function showKeys() {
  const listed = active.bindings.filter((binding) => binding.does);
  const groups = Map.groupBy(listed, (binding) => binding.group ?? "Keys");
  const line = ({ keys, shown = keys, does }) =>
    h(
      "li",
      {},
      does,
      h(
        "span",
        { class: "caps" },
        shown.map((name) => h("span", {}, caps(name))),
      ),
    );
  const section = ([title, bindings]) =>
    h(
      "section",
      {},
      h("h3", { class: "eyebrow" }, title),
      h("ul", { class: "list" }, bindings.map(line)),
    );
  const dialog = modal(
    "Keys",
    { class: "wide" },
    h("div", { class: "key-list" }, [...groups].map(section)),
    h("footer", {}, h("button", { onclick: () => dialog.close() }, "Close")),
  );
  dialog.scrollTop = 0;
}
