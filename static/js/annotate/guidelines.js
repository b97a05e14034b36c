/** The guidelines beside the text: the current label's, the layer's, and what has changed. */

import { byId, fill, h } from "../dom.js";
import { caps } from "../keys.js";
import { letter } from "../spans/controls.js";

/** @param {import("../spans/editor.js").SpanEditor} editor */
export function drawLabelGuideline({ labels, current, armed }) {
  const panel = byId("label-guideline");
  const label = labels.byName.get(current?.label ?? armed);
  panel.hidden = !label?.description && !label?.examples.length;
  if (panel.hidden) return;
  fill(
    panel,
    h("h2", {}, `Guideline · ${label.name}`),
    label.description && h("p", {}, label.description),
    label.examples.length > 0 &&
      h(
        "p",
        { class: "examples" },
        label.examples.map((example) => h("bdi", { class: `chip c${label.color}` }, example)),
      ),
  );
}

/**
 * @param {boolean} newcomer whether the person has yet to finish a task, and so finds them open
 * @returns {import("../keys.js").Binding[]}
 */
export function addGuidelines(editor, newcomer) {
  byId("changes-read")?.addEventListener("click", () => byId("changes").remove());
  const panel = byId("guidelines");
  if (!panel) return [];
  panel.open = newcomer;
  panel.firstElementChild.append(
    h("span", { "aria-hidden": "true" }, caps(editor.labels.commandKey("G"))),
  );
  return [
    {
      ...letter(editor, "G"),
      group: "Tasks",
      does: "Show or hide the guidelines",
      run: () => panel.firstElementChild.click(),
    },
  ];
}
