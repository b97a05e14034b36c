/** Marking a span's words wherever else they stand. */

import { plural, toast } from "../dom.js";
import { covers, sameRange, without } from "./ranges.js";

/** @param {import("./editor.js").SpanEditor} editor */
export function markOccurrences(editor) {
  if (editor.onSuggestion) editor.accept();
  const { current: span, rules, text, view } = editor;
  if (!span) return;
  // A span of whole tokens is sought only as whole tokens: "Bo" is not marked inside "Bonn".
  const fits = (range, exact) => sameRange(rules.fit(range, exact).range ?? {}, range);
  const exact = !fits(span, false);
  const found = text
    .find(text.quote(span))
    .filter((range) => covers(view.extent, range) && fits(range, exact));
  const copy = without(span, "comment", "attributes", "origin", "confidence");
  const { spans, added } = rules.addWhereFree(
    editor.marks.spans,
    found.map((range) => ({ ...copy, ...range })),
  );
  const quote = `“${text.brief(span)}”`;
  if (!added.length) return toast(`There is no other unmarked ${quote}.`);
  editor.commit(spans, [], span);
  toast(`Marked ${plural(added.length, "other occurrence")} of ${quote}.`);
}
