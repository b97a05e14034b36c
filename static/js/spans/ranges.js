/**
 * Half-open ranges of code points, and spans.
 * @typedef {{start: number, end: number}} Stretch
 * @typedef {Stretch & {label: string | null, unknown?: boolean, value?: string | number,
 *   value_unknown?: boolean, attributes?: Record<string, string | number>, comment?: string,
 *   origin?: string, confidence?: number}} Span a span is never changed, only replaced
 */

export const overlaps = (a, b) => a.start < b.end && b.start < a.end;
export const covers = (a, b) => a.start <= b.start && b.end <= a.end;
export const sameRange = (a, b) => a.start === b.start && a.end === b.end;
export const hull = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });
export const readingOrder = (a, b) => a.start - b.start || b.end - a.end;
export const identity = (span) => `${span.start}-${span.end}-${span.label ?? ""}`;

/** The first index below `length` that passes a test which all later ones pass too, or `length`. */
export function bisect(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The characters that some ranges cover. */
export class Coverage {
  constructor(length, ranges = []) {
    this.taken = new Uint8Array(length);
    for (const range of ranges) this.add(range);
  }

  add({ start, end }) {
    this.taken.fill(1, start, end);
  }

  touches({ start, end }) {
    while (start < end) if (this.taken[start++]) return true;
    return false;
  }
}

/** A copy of a span that lacks some fields. */
export const without = (span, ...names) =>
  Object.fromEntries(Object.entries(span).filter(([name]) => !names.includes(name)));
