/** What stands around the text: its byline, and the list of marks. */

import { byId, fill, h } from "../dom.js";
import { percent } from "../spans/labels.js";

const MOST_LISTED = 60;
const DAY = new Intl.DateTimeFormat("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric", timeZone: "UTC" });
const STATES = { submitted: ["good", "Submitted: changes are saved as you make them"], skipped: ["", "Skipped"] };

export function drawByline({ document: { id, group, time }, state, note, returned, recheck }) {
  // The day and the hour as the document gives them, whatever the reader's time zone.
  const when = time && [DAY.format(new Date(time.slice(0, 10))), time.slice(11, 16)].filter(Boolean).join(", ");
  const [tone, words] = (!recheck && STATES[state]) || [];
  fill(byId("about"), [id, group, when].filter(Boolean).join(" · "), words && h("span", { class: `pill ${tone}` }, words));
  fill(
    byId("remarks"),
    recheck && h("p", { class: "notice info" }, h("b", {}, "Read this again: "), "the labels or the guidelines have changed. Submit it when it is right."),
    returned && h("p", { class: "notice warning" }, h("b", {}, "Sent back: "), returned),
    note && h("p", { class: "notice" }, h("b", {}, "Flagged: "), note),
  );
}

/** The marks and suggestions in order or, of very many, those around the current one. */
export function drawMarks(editor) {
  const { spans, suggestions } = editor.marks;
  const suggested = new Set(suggestions);
  const all = editor.all();
  const place = (editor.target ?? editor.lastPlace)?.start ?? 0;
  const near = all.findLastIndex((span) => span.start <= place);
  const first = Math.max(0, Math.min(near - MOST_LISTED / 2, all.length - MOST_LISTED));
  const remark = (span) => {
    if (suggested.has(span)) return span.confidence == null ? "suggested" : `suggested, ${percent(span.confidence)}`;
    return span.unknown ? "unsure" : span.value_unknown ? "value unknown" : String(span.value ?? span.label);
  };
  const line = (span) => {
    const attributes = {
      class: `swatch ${editor.labels.color(span.label)} ${suggested.has(span) ? "suggested" : ""}`,
      "aria-current": String(span === editor.current),
      onclick: () => (editor.pick(span), editor.view.reveal(span), editor.view.element.focus({ preventScroll: true })),
    };
    return h("li", {}, h("button", attributes, h("bdi", { class: "truncate" }, editor.text.brief(span)), h("span", { class: "truncate" }, remark(span))));
  };
  const count = (number, what) => `${number.toLocaleString("en")} ${what}`;
  const panel = byId("marks");
  const scrolled = panel.querySelector("ul")?.scrollTop ?? 0;
  const list = h("ul", {}, all.slice(first, first + MOST_LISTED).map(line));
  fill(
    panel,
    h("h2", {}, count(spans.length, editor.view.tokenTags ? "tagged" : "marked"), suggestions.length > 0 && ` · ${count(suggestions.length, "suggested")}`),
    all.length ? list : h("p", { class: "muted" }, "If there is nothing to mark, submit it as it is."),
    all.length > MOST_LISTED && h("p", { class: "muted small" }, `Showing ${first + 1}–${first + MOST_LISTED}. Tab goes through them all.`),
  );
  list.scrollTop = scrolled;
  const row = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  const box = row && list.getBoundingClientRect();
  if (row) list.scrollTop += Math.min(0, row.top - box.top) + Math.max(0, row.bottom - box.bottom);
}
