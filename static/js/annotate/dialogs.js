/** The questions that the Annotate screen asks. */

import { h, modal, plural } from "../dom.js";
import { caps } from "../keys.js";
import { caption } from "../spans/labels.js";

const REASONS = ["Not relevant", "Unreadable or cut off", "Wrong language", "Too hard to judge"];
const MOST_LISTED = 40;

/** A dialog whose buttons close it. Enter presses the one that is `primary`. */
function ask(title, content, buttons, attributes = {}) {
  const closing = (run) => () => {
    dialog.close();
    run?.();
  };
  const button = ({ name, key, run, primary }) =>
    h(
      "button",
      { class: primary && "primary", "data-key": key, onclick: closing(run) },
      name,
      key &&
        h(
          "span",
          { "aria-hidden": "true" },
          caps(key.replace("Shift+", "⇧").replace("Enter", "↵")),
        ),
    );
  const dialog = modal(
    title,
    attributes,
    ...content,
    h("footer", {}, buttons.filter(Boolean).map(button)),
  );
  (dialog.querySelector("input, textarea") ?? dialog.querySelector(".primary")).focus();
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (!event.shiftKey && !event.repeat && event.target.matches("button")) return;
    event.preventDefault();
    const shifted = event.shiftKey && dialog.querySelector("[data-key='Shift+Enter']");
    if (!event.repeat) (shifted || dialog.querySelector(".primary")).click();
  });
  return dialog;
}

/** Submitting never takes or drops a suggestion, or leaves a word untagged, without saying so. */
export function askBeforeSubmitting(
  { suggestions, untagged, tokenTags },
  { review, drop, accept },
) {
  const words =
    untagged > 0 && h("p", {}, `${plural(untagged, "word")} without a tag will count as unknown.`);
  if (!suggestions) {
    return ask(
      "Not every word has a tag",
      [words],
      [
        { name: "Go on tagging", key: "Escape" },
        { name: "Submit", key: "Enter", primary: true, run: drop },
      ],
    );
  }
  const them = suggestions === 1 ? "it" : "them";
  const effect = h(
    "p",
    { class: "muted" },
    "A suggestion becomes part of your work only if you accept it.",
  );
  return ask(
    `${plural(suggestions, "suggestion")} not reviewed`,
    [effect, words],
    [
      { name: "Review", run: review },
      {
        name: `Submit without ${them}`,
        key: !tokenTags && "Enter",
        primary: !tokenTags,
        run: drop,
      },
      { name: "Accept and submit", key: "Shift+Enter", primary: tokenTags, run: accept },
    ],
    { class: "roomy" },
  );
}

export function askWhySkipped(skip) {
  const input = h("input", { maxlength: 5000, autocomplete: "off" });
  const take = (reason) => {
    dialog.close();
    skip(reason);
  };
  const usual = (reason) => h("button", { class: "small", onclick: () => take(reason) }, reason);
  const dialog = ask(
    "Skip this task",
    [
      h("label", { class: "field" }, "Why? The task goes to someone else.", input),
      h("div", { class: "row" }, REASONS.map(usual)),
    ],
    [
      { name: "Cancel" },
      { name: "Skip", key: "Enter", primary: true, run: () => skip(input.value.trim()) },
    ],
    { class: "roomy" },
  );
}

export function askForFlag(note, flag) {
  const input = h("textarea", { rows: 3, maxlength: 5000 }, note);
  ask(
    "Flag this document",
    [h("label", { class: "field" }, "What should the adjudicator know?", input)],
    [
      note && { name: "Remove the flag", run: () => flag("") },
      { name: "Cancel" },
      { name: "Flag", key: "Enter", primary: true, run: () => flag(input.value.trim()) },
    ],
  );
}

/** Show how this tab's work differs from what is saved, and let the person choose. */
export function askAboutClash(editor, { mine, theirs, overlapping, notes }, keep) {
  const line = (span) =>
    h(
      "li",
      {},
      h("bdi", { class: "truncate" }, editor.text.brief(span)),
      h(
        "span",
        { class: `chip ${editor.labels.color(span.label)}` },
        [caption(span), span.value].filter((part) => part != null).join(" · "),
      ),
    );
  const column = (title, spans, note) =>
    h(
      "section",
      { "aria-label": title },
      h("h3", { class: "eyebrow" }, title),
      h("ul", { class: "list" }, spans.slice(0, MOST_LISTED).map(line)),
      spans.length > MOST_LISTED &&
        h("p", { class: "muted" }, `and ${spans.length - MOST_LISTED} more`),
      note && h("p", {}, `Flag: ${note}`),
      !spans.length && !note && h("p", { class: "muted" }, "Nothing"),
    );
  return ask(
    "This task was changed in another tab",
    [
      h("p", { class: "muted" }, "Nothing has been overwritten. Choose what to keep."),
      h(
        "div",
        { class: "grid two differences", tabindex: 0 },
        column("Only in this tab", mine, notes[0]),
        column("Only in the saved version", theirs, notes[1]),
      ),
      overlapping > 0 &&
        h(
          "p",
          { class: "notice warning" },
          `Keeping both leaves out ${plural(overlapping, "saved span")} in the same place as one of this tab’s.`,
        ),
    ],
    [
      { name: "Keep the saved version", run: () => keep("theirs") },
      { name: "Keep this tab’s", run: () => keep("mine") },
      { name: "Keep both", key: "Enter", primary: true, run: () => keep("both") },
    ],
    { class: "roomy" },
  );
}
