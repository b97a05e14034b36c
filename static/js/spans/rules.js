/** A layer's rules, applied as spans are made. The server checks the same ones in tagging/rules.py. */

import { Coverage, identity, readingOrder, sameRange } from "./ranges.js";

const SPACE = /[\s\x1c-\x1f\x85]/u;
const SPACE_OR_PUNCTUATION = new RegExp(`${SPACE.source}|\\p{P}`, "u");

export class Rules {
  /**
   * @param {import("./labels.js").Layer} layer
   * @param {import("./view.js").SpanView} view
   */
  constructor(layer, { text, tokens, tokenTags }) {
    const rules = tokenTags ? { snap: true } : layer.rules;
    this.overlap = Boolean(rules.overlap);
    this.snap = Boolean(rules.snap);
    this.mergeAdjacent = Boolean(rules.merge_adjacent);
    this.edgePunctuation = rules.edge_punctuation ?? true;
    this.oneToken = tokenTags;
    this.text = text;
    this.tokens = tokens;
  }

  /**
   * The range that a selection may have as a span: null if nothing is left of it.
   * @param {boolean} exact whether to keep edges that are inside tokens, where the layer allows it
   * @returns {{range: import("./ranges.js").Stretch | null, reason: string}}
   */
  fit(selection, exact = false) {
    const { text, tokens } = this;
    const trimmed = this.#trim(this.#wholeCharacters(selection), SPACE, false);
    if (!trimmed) return { range: null, reason: "" };
    const snapped = (exact && !this.snap) || !tokens.length ? trimmed : tokens.snap(trimmed);
    if (!snapped) return { range: this.snap ? null : trimmed, reason: "" };
    const range = this.edgePunctuation
      ? snapped
      : this.#trim(snapped, SPACE_OR_PUNCTUATION, this.snap);
    if (!range || !sameRange(range, snapped)) {
      return { range, reason: "This layer leaves punctuation off the edges of spans." };
    }
    const widened = exact && !sameRange(range, trimmed);
    return {
      range,
      reason: widened ? `This layer’s spans snap to tokens: “${text.brief(range)}”.` : "",
    };
  }

  #wholeCharacters({ start, end }) {
    if (start >= end) return { start, end };
    return { start: this.text.graphemeAt(start).start, end: this.text.graphemeAt(end - 1).end };
  }

  #trim({ start, end }, unwanted, byToken) {
    const { text, tokens } = this;
    const unwantedAt = (at) => start < end && unwanted.test(text.slice(at, at + 1));
    while (unwantedAt(start)) {
      start = byToken
        ? (tokens.at(tokens.after(start) + 1)?.start ?? end)
        : text.graphemeAt(start).end;
    }
    while (unwantedAt(end - 1)) {
      end = byToken
        ? (tokens.at(tokens.before(end) - 1)?.end ?? start)
        : text.graphemeAt(end - 1).start;
    }
    return start < end ? { start, end } : null;
  }

  /** A test of whether a span could not stand beside these. It has `add`, to count one more. */
  clashesWith(spans) {
    if (this.overlap) {
      const taken = new Set(spans.map(identity));
      return {
        test: (span) => taken.has(identity(span)),
        add: (span) => taken.add(identity(span)),
      };
    }
    const taken = new Coverage(this.text.length, spans);
    return { test: (span) => taken.touches(span), add: (span) => taken.add(span) };
  }

  /** The spans, and as many of the `additions` as have room. */
  addWhereFree(spans, additions) {
    const clashes = this.clashesWith(spans);
    const added = [];
    for (const span of additions) {
      if (clashes.test(span) || (this.oneToken && this.tokens.within(span).length !== 1)) continue;
      clashes.add(span);
      added.push(span);
    }
    return { spans: [...spans, ...added], added };
  }

  /** The spans in order, with neighbours of one label joined where the layer asks for it. */
  settle(spans) {
    const sorted = spans.toSorted(readingOrder);
    if (!this.mergeAdjacent) return sorted;
    const kept = [];
    const lastOf = new Map(); // label -> index into kept
    for (const span of sorted) {
      const at = lastOf.get(span.label);
      const last = kept[at];
      if (last && sameRange(last, span)) continue;
      if (
        last &&
        last.end <= span.start &&
        !this.#trim({ start: last.end, end: span.start }, SPACE)
      ) {
        const comment = [last.comment, span.comment].filter(Boolean).join(" ");
        kept[at] = {
          start: last.start,
          end: span.end,
          label: span.label,
          unknown: last.unknown || span.unknown,
          comment,
        };
      } else {
        lastOf.set(span.label, kept.push(span) - 1);
      }
    }
    return kept.length < sorted.length ? this.settle(kept) : kept;
  }
}
