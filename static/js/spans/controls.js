/** Putting an editor in a person's hands: its pointer, its label bar, its panel and its keys. */

import { Cursor } from "./cursor.js";
import { Inspector } from "./inspector.js";
import { findLabel, labelBar } from "./label-bar.js";
import { markOccurrences } from "./occurrences.js";
import { followPointer } from "./pointer.js";

const sideways = (held) => [`${held}ArrowLeft`, `${held}ArrowRight`];

/**
 * The bindings of a command on a letter. A label may have that letter, so Alt reaches it too.
 * @param {import("./editor.js").SpanEditor} editor
 */
export function letter(editor, key) {
  return { keys: [key, `Alt+${key}`], shown: [editor.labels.commandKey(key)] };
}

/**
 * @param {import("./editor.js").SpanEditor} editor
 * @param {{labels: HTMLElement, inspector: HTMLElement}} elements
 * @returns {import("../keys.js").Binding[]} for `useKeys`
 */
export function addControls(editor, elements) {
  const { view, labels } = editor;
  const cursor = new Cursor(editor);
  const inspector = new Inspector(elements.inspector, editor);
  const choose = (label) => {
    const tagging = view.tokenTags && editor.target && !editor.armed;
    editor.choose(label);
    if (tagging) cursor.step(1);
  };
  view.element.tabIndex = 0;
  view.element.classList.add("editable");
  editor.addEventListener("open", () => cursor.begin());
  followPointer(editor);
  labelBar(elements.labels, editor, choose);

  // Tab goes round the spans, so Esc with nothing left to put down hands it back to the browser.
  let tabLeaves = false;
  editor.addEventListener("update", () => (tabLeaves = false));
  const escape = () => {
    if (editor.target) editor.pick(null);
    else if (editor.armed) editor.arm(null);
    else tabLeaves = true;
    return !tabLeaves;
  };
  const accept = () => {
    if (editor.onSuggestion) editor.accept();
    cursor.toSuggestion();
  };
  const remove = () => {
    const rejecting = editor.onSuggestion && !view.tokenTags;
    editor.remove();
    if (rejecting) cursor.toSuggestion();
  };
  const field = (name) => () => {
    if (editor.onSuggestion) editor.accept();
    return inspector.focus(name);
  };
  const valueUnknown = () =>
    Boolean(labels.byName.get(editor.current?.label)?.value_kind) &&
    editor.edit({ value: undefined, value_unknown: true });
  const stretch = (how) => (key) => cursor.stretch(cursor.direction(key), how);
  const key = (name) => letter(editor, name);
  const inGroup = (group, bindings) => bindings.map((binding) => ({ group, ...binding }));

  return [
    ...[...labels.keys].map(([label, name]) => ({ keys: [name], run: () => choose(label.name) })),
    ...inGroup("Mark", [
      {
        keys: [],
        shown: ["1", "2", "…"],
        does: view.tokenTags ? "Tag the word and move on" : "Mark, relabel, or arm a label",
      },
      { keys: ["/"], does: "Find a label by typing", run: () => findLabel(editor, choose) },
      { ...key("U"), does: labels.doubt, run: () => editor.toggleUnsure() },
      { ...key("V"), does: "Value and attributes", run: field("value") },
      { ...key("Shift+V"), does: "Value unknown", run: valueUnknown },
      { ...key("C"), does: "Comment", run: field("comment") },
      { ...key("E"), does: "Mark every other occurrence", run: () => markOccurrences(editor) },
      {
        keys: ["Backspace", "Delete"],
        shown: ["⌫"],
        does: "Remove, or reject a suggestion",
        run: remove,
      },
      {
        ...(view.tokenTags ? { keys: ["Space", "A", "Alt+A"], shown: ["Space"] } : key("A")),
        does: "Accept this suggestion",
        run: accept,
      },
      { ...key("Shift+A"), does: "Accept all suggestions", run: () => editor.acceptAll() },
      { keys: ["Ctrl+Z"], does: "Undo", repeats: true, run: () => editor.undo() },
      {
        keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
        shown: ["Ctrl+Shift+Z"],
        does: "Redo",
        repeats: true,
        run: () => editor.redo(),
      },
    ]),
    ...inGroup("Move and select", [
      { keys: sideways(""), does: "By token", run: (name) => cursor.step(cursor.direction(name)) },
      {
        keys: ["ArrowUp", "ArrowDown"],
        does: "By line",
        run: (name) => cursor.line(name === "ArrowUp" ? -1 : 1),
      },
      { keys: sideways("Shift+"), does: "Select, or move the span’s end", run: stretch({}) },
      {
        keys: sideways("Ctrl+Shift+"),
        shown: ["Ctrl+Shift+ArrowLeft"],
        does: "Move its start",
        run: stretch({ start: true }),
      },
      {
        keys: sideways("Alt+Shift+"),
        shown: ["Alt+Shift+ArrowRight"],
        does: "The end, by one character",
        run: stretch({ exact: true }),
      },
      {
        keys: sideways("Ctrl+Alt+Shift+"),
        shown: ["Ctrl+Alt+Shift+ArrowLeft"],
        does: "The start, by one character",
        run: stretch({ start: true, exact: true }),
      },
      { keys: [], shown: ["Alt+drag"], does: "Select exact characters" },
      {
        keys: ["Tab", "Shift+Tab"],
        does: view.tokenTags ? "Next word, most doubtful first" : "Next or previous span",
        run: (name) => !tabLeaves && cursor.jump(name === "Tab" ? 1 : -1),
      },
      { keys: ["Escape"], does: "Deselect, disarm, then free Tab", run: escape },
    ]).map((binding) => ({ repeats: true, ...binding })),
  ];
}
