/** Finding a phrase in the document. A match can be marked like any selection. */

import { grouped } from "../dom.js";
import { bisect } from "../spans/ranges.js";

const MOST_TINTED = 150; // on either side of the match in sight

/**
 * @param {HTMLFormElement} form
 * @param {import("../spans/editor.js").SpanEditor} editor
 */
export function addFind(form, editor) {
  const [input, output] = [form.querySelector("input"), form.querySelector("output")];
  const { view } = editor;
  let matches = [];
  let index = 0;

  const show = () => {
    const match = matches[index];
    view.highlight(
      "found",
      matches
        .slice(Math.max(0, index - MOST_TINTED), index + MOST_TINTED)
        .filter((each) => each !== match),
    );
    view.highlight("found-now", match ? [match] : []);
    output.value = match
      ? `${index + 1} of ${grouped(matches.length)}`
      : input.value && "Not found";
    if (match) view.reveal(match, "center");
  };
  const search = () => {
    const phrase = input.value.trim();
    const from = (matches[index] ?? editor.target)?.start ?? 0;
    matches = phrase ? view.text.find(phrase, { anyCase: true }) : [];
    index = bisect(matches.length, (i) => matches[i].start >= from) % matches.length || 0;
    show();
  };
  const step = (by) => {
    index = (index + by + matches.length) % matches.length || 0;
    show();
  };
  const close = () => {
    if (form.hidden) return;
    [form.hidden, matches] = [true, []];
    show();
    view.element.focus({ preventScroll: true });
  };
  const finish = (event) => {
    event.preventDefault();
    if (matches[index]) editor.select(editor.rules.fit(matches[index]).range);
    close();
  };

  input.addEventListener("input", search);
  form.addEventListener("reset", finish);
  form.addEventListener(
    "click",
    ({ target }) => target.matches("[type=button]") && step(Number(target.value)),
  );
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") finish(event);
    if (event.key !== "Enter") return;
    event.preventDefault();
    step(event.shiftKey ? -1 : 1);
  });
  const open = () => {
    form.hidden = false;
    input.focus();
    input.select();
    search();
  };
  return { open, close };
}
