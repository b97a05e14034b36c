/** What spans say: to compare them, and in words. */

import { identity } from "./ranges.js";

function meaningOf(span) {
  const attributes = Object.entries(span.attributes ?? {}).filter(([, value]) => value != null);
  const doubts = [span.unknown, span.value_unknown].map(Boolean);
  return JSON.stringify([identity(span), doubts, span.value, attributes.sort()]);
}

/** The same for spans that say the same, whatever their order, comments and origins. */
export const meaning = (spans) => spans.map(meaningOf).sort().join();

/** Those that the others lack, or have with another comment. */
export function onlyIn(these, others) {
  const said = (span) => `${meaningOf(span)} ${span.comment ?? ""}`;
  const known = new Set(others.map(said));
  return these.filter((span) => !known.has(said(span)));
}

/** A span's value and attributes, in words. */
export function details({ value, value_unknown, attributes }) {
  const named = Object.entries(attributes ?? {}).map(([name, set]) => `${name}: ${set}`);
  return [value_unknown && "value unknown", value != null && `= ${value}`, ...named]
    .filter(Boolean)
    .join(", ");
}
