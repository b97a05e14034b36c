/** What stands around the text: its byline, and the list of marks. */

import { inWords } from "../dates.js";
import { arrange, byId, fill, grouped, h } from "../dom.js";
import { tour } from "../spans/cursor.js";
import { caption } from "../spans/labels.js";
import { bisect } from "../spans/ranges.js";

const MOST_LISTED = 40;
const STATES = {
  submitted: ["good", "Submitted: changes are saved as you make them"],
  skipped: ["", "Skipped"],
};

const items = new WeakMap(); // span -> its line in the list of marks

export function drawByline({ document: { id, group, time }, state, note, returned, recheck }) {
  const [tone, words] = (!recheck && STATES[state]) || [];
  fill(
    byId("about"),
    [id, group, inWords(time)].filter(Boolean).join(" · "),
    words && h("span", { class: `pill ${tone}` }, words),
  );
  fill(
    byId("remarks"),
    recheck &&
      h(
        "p",
        { class: "notice info" },
        h("b", {}, "Read this again: "),
        "the labels or the guidelines have changed. Submit it when it is right.",
      ),
    returned && h("p", { class: "notice warning" }, h("b", {}, "Sent back: "), returned),
    note && h("p", { class: "notice" }, h("b", {}, "Flagged: "), note),
  );
}

function listItem(editor, span) {
  const { labels, text, view } = editor;
  const suggested = view.isSuggestion(span);
  const onclick = () => {
    editor.pick(span);
    view.reveal(span);
    view.element.focus({ preventScroll: true });
  };
  const own = span.unknown
    ? "unsure"
    : span.value_unknown
      ? "value unknown"
      : String(span.value ?? span.label);
  const remark = suggested ? caption({ ...span, label: `${span.label}?` }, true) : own;
  const attributes = {
    class: `swatch ${labels.color(span.label)} ${suggested ? "suggested" : ""}`,
    onclick,
  };
  return h(
    "li",
    {},
    h(
      "button",
      attributes,
      h("bdi", { class: "truncate" }, text.brief(span)),
      h("span", { class: "truncate" }, remark),
    ),
  );
}

/** The marks and suggestions as Tab goes through them or, of very many, those near the current one. */
export function drawMarks(editor) {
  const { spans, suggestions } = editor.marks;
  const [heading, list, remark] = byId("marks").children;
  const { stops, order } = tour(editor);
  const { place } = editor;
  const near = place ? bisect(stops.length, (i) => order(stops[i], place) >= 0) : 0;
  const first = Math.max(0, Math.min(near - MOST_LISTED / 2, stops.length - MOST_LISTED));
  const itemOf = (span) => {
    if (!items.has(span)) items.set(span, listItem(editor, span));
    const item = items.get(span);
    item.firstChild.ariaCurrent = String(span === editor.current);
    return item;
  };

  fill(
    heading,
    `${grouped(spans.length)} ${editor.view.tokenTags ? "tagged" : "marked"}`,
    suggestions.length > 0 && ` · ${grouped(suggestions.length)} suggested`,
  );
  arrange(list, stops.slice(first, first + MOST_LISTED).map(itemOf));
  list.hidden = !stops.length;
  fill(
    remark,
    !stops.length &&
      (editor.view.tokenTags
        ? "Each tag’s key moves to the next word."
        : "If there is nothing to mark, submit it as it is."),
    stops.length > MOST_LISTED &&
      `Showing ${first + 1}–${first + MOST_LISTED}. Tab goes through them all.`,
  );
  const row = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  if (!row) return;
  const box = list.getBoundingClientRect();
  list.scrollTop += Math.min(0, row.top - box.top) + Math.max(0, row.bottom - box.bottom);
}
