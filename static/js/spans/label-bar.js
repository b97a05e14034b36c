/** The labels as buttons, and the dialog that finds one by typing. */

import { fill, h, modal } from "../dom.js";
import { caps } from "../keys.js";
import { leaveField } from "./inspector.js";

const MOST_BUTTONS = 50;
const MOST_FOUND = 60;

const keyCaps = (labels, label) =>
  labels.keys.has(label) ? caps(labels.keys.get(label).replace("Shift+", "⇧")) : [];

/**
 * @param {HTMLElement} element
 * @param {import("./editor.js").SpanEditor} editor
 * @param {(label: string) => void} choose
 */
export function labelBar(element, editor, choose) {
  const { labels } = editor;
  const shown = labels.inUse.length > MOST_BUTTONS ? [...labels.keys.keys()] : labels.inUse;
  const button = (label) =>
    h(
      "button",
      {
        type: "button",
        class: `chip c${label.color}`,
        title: label.description || null,
        onclick: () => choose(label.name),
      },
      keyCaps(labels, label),
      label.name,
    );
  const buttons = new Map(shown.map((label) => [label, button(label)]));
  const groups = [...Map.groupBy(shown, (label) => label.group ?? "")];
  const armedElsewhere = h("span", { class: "armed-elsewhere" });
  const tools = [
    armedElsewhere,
    h(
      "button",
      { type: "button", class: "chip", onclick: () => editor.toggleUnsure() },
      caps(labels.commandKey("U")),
      labels.doubt,
    ),
    labels.inUse.length > 9 &&
      h(
        "button",
        { type: "button", class: "chip", onclick: () => findLabel(editor, choose) },
        caps("/"),
        `Find among ${labels.inUse.length}`,
      ),
  ];
  const row = ([name, members]) => [
    groups.length > 1 && h("span", { class: "eyebrow" }, name),
    ...members.map((label) => buttons.get(label)),
  ];
  element.classList.add("label-bar");
  element.classList.toggle("dense", shown.length > 12);
  fill(element, groups.map(row), tools);
  // Pressing a button must leave the text's selection as it is.
  element.addEventListener("mousedown", (event) => {
    leaveField();
    event.preventDefault();
  });

  let armed;
  editor.addEventListener("update", () => {
    if (armed === editor.armed) return;
    armed = editor.armed;
    const label = labels.byName.get(armed);
    const extra = label && !buttons.has(label) ? [[label, button(label)]] : [];
    fill(armedElsewhere, extra[0]?.[1]);
    for (const [each, chip] of [...buttons, ...extra]) chip.ariaPressed = String(each === label);
  });
}

export function findLabel(editor, choose) {
  const { labels, target, text } = editor;
  const list = h("ul", {
    id: "found-labels",
    class: "found-labels",
    role: "listbox",
    "aria-label": "Labels",
  });
  const none = h("p", { class: "muted", hidden: true }, "No label matches.");
  const input = h("input", {
    role: "combobox",
    placeholder: "Type part of its name",
    autocomplete: "off",
    "aria-label": "Label",
    "aria-controls": list.id,
    "aria-expanded": "true",
  });
  let found = [];
  let index = 0;
  const take = (label) => {
    dialog.close();
    choose(label.name);
  };
  const option = (label, i) =>
    h(
      "li",
      {
        id: `found-${i}`,
        role: "option",
        "aria-selected": String(i === index),
        onclick: () => take(label),
      },
      h("span", { class: `chip c${label.color}` }, label.name),
      h("span", { class: "grow truncate muted" }, label.description),
      keyCaps(labels, label),
    );
  const draw = () => {
    fill(list, found.map(option));
    list.hidden = !found.length;
    none.hidden = !list.hidden;
    input.setAttribute("aria-activedescendant", found.length ? `found-${index}` : "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  };
  const search = () => {
    [found, index] = [labels.search(input.value).slice(0, MOST_FOUND), 0];
    draw();
  };
  input.addEventListener("input", search);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing || !found.length) return;
    event.preventDefault();
    if (event.key === "Enter") return take(found[index]);
    index = (index + step) % found.length;
    draw();
  });
  const title = target ? `Label “${text.brief(target, 30)}”` : "Arm a label";
  const dialog = modal(title, { class: "finder" }, input, list, none);
  search();
}
