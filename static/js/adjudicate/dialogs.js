/** Drawing an answer of one's own, and looking over the alike conflicts before settling them. */

import { api } from "../api.js";
import { fill, h, modal, plural, toast } from "../dom.js";
import { useKeys } from "../keys.js";
import { addControls } from "../spans/controls.js";
import { SpanEditor } from "../spans/editor.js";
import { overlaps } from "../spans/ranges.js";
import { SourceText } from "../spans/text.js";
import { offerFrom } from "../spans/values.js";
import { line, moved } from "./excerpts.js";

/** A dialog that Enter accepts. Gives what `result` makes of it then, or null if it is cancelled. */
function ask({ title, body, accept, focus, keys = [], result }) {
  return new Promise((resolve) => {
    // The page's keys come back at once: "close" fires too late for someone who types ahead.
    const end = (value) => {
      restore?.();
      restore = null;
      dialog.close();
      resolve(value);
    };
    const footer = h(
      "footer",
      {},
      h("button", { onclick: () => end(null) }, "Cancel"),
      h(
        "button",
        { class: "primary", onclick: ({ shiftKey }) => end(result(shiftKey)) },
        accept,
        h("kbd", { "aria-hidden": "true" }, "↵"),
      ),
    );
    const dialog = modal(title, { class: "wide" }, ...body, footer);
    const own = [
      {
        keys: ["Enter", "Shift+Enter"],
        shown: ["Enter"],
        group: "Answer",
        does: "Decide so",
        run: (name) => end(result(name !== "Enter")),
      },
      { keys: ["Escape"], group: "Answer", does: "Cancel", run: () => end(null) },
    ];
    let restore = useKeys([...own, ...keys], dialog);
    dialog.addEventListener("close", () => end(null));
    focus.focus();
  });
}

/** @returns {Promise<{spans: object[], withAlike: boolean} | null>} */
export function drawAnswer({ project, layer }, card) {
  const [labels, text, inspector] = [
    h("div"),
    h("div", { class: "answer" }),
    h("section", { class: "panel" }),
  ];
  const warning = h("p", { class: "notice warning", hidden: true });
  const editor = new SpanEditor(
    text,
    layer,
    offerFrom(project, layer.name, () => card.time),
  );
  const answer = ask({
    title: "Draw another answer",
    body: [labels, h("div", { class: "with-side" }, text, inspector), warning],
    accept: "Decide",
    focus: text,
    keys: addControls(editor, { labels, inspector }),
    result: (withAlike) => ({ spans: editor.marks.spans, withAlike }),
  });
  editor.open({ text: card.text, tokens: card.tokens, spans: card.choices[0].spans });
  editor.view.highlight("focus", [card.range]);
  if (editor.marks.spans.length) editor.pick(editor.marks.spans[0]);
  else editor.select(card.range);
  editor.addEventListener("change", () => {
    const lost = card.gold.filter(
      (gold) => !layer.rules.overlap && editor.marks.spans.some((span) => overlaps(span, gold)),
    );
    warning.hidden = !lost.length;
    warning.textContent = `This replaces gold: ${lost.map((span) => `“${card.source.brief(span)}” (${span.label ?? "unknown"})`).join(", ")}.`;
  });
  return answer.finally(() =>
    ["focus", "selected"].forEach((name) => editor.view.highlight(name, [])),
  );
}

/** @returns {Promise<number[] | null>} the ids of those that are to get the same answer */
export async function chooseAlike({ layer, noun }, card, spans) {
  let found;
  try {
    found = await api("GET", card.url.replace(/decision$/, "alike"));
  } catch (error) {
    toast(`The alike ${noun}s cannot be fetched, so nothing was decided. ${error.message}`);
    return null;
  }
  if (!found.count) return [];
  const phrase = card.source.quote(card.range);
  const row = ({ id, document, before, after }) => {
    const shift = new SourceText(before).length - card.range.start;
    const drawn = moved(spans, shift).map((span) => ({ ...span, start: Math.max(span.start, 0) }));
    const view = line(layer, before + phrase + after, drawn);
    view.highlight("disputed", moved([card.range], shift));
    return h(
      "label",
      {},
      h("input", { type: "checkbox", value: id, checked: true }),
      view.element,
      h("span", { class: "muted small truncate" }, document),
    );
  };
  const list = h("div", { class: "alike-list", tabindex: 0 }, found.results.map(row));
  const ticked = () => [...list.querySelectorAll(":checked")].map((box) => Number(box.value));
  const accept = h("span");
  const count = () => fill(accept, `Settle ${plural(ticked().length + 1, noun)}`);
  list.addEventListener("change", count);
  list.addEventListener("click", ({ detail }) => detail && setTimeout(() => list.focus()));
  count();
  const rest =
    found.count > found.results.length
      ? ` These are the first ${found.results.length} of ${found.count}.`
      : "";
  const how = spans.length ? "the answer that is drawn here" : "no entity";
  return ask({
    title: `Also settle ${plural(found.results.length, `more ${noun}`)} over “${card.phrase}”`,
    body: [h("p", { class: "muted" }, `Each gets ${how}. Untick any that differ.${rest}`), list],
    accept,
    focus: list,
    result: ticked,
  });
}
