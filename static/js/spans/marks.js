/** The spans and suggestions of one document, with undo. It knows nothing of the page. */

import { Coverage, identity, readingOrder } from "./ranges.js";

const STEPS_KEPT = 200;

export class Marks {
  #past = [];
  #future = [];

  /** @param {import("./rules.js").Rules} rules */
  constructor(rules, { spans = [], suggestions = [], dismissed = [] }) {
    this.rules = rules;
    const rejected = new Set(dismissed.map(identity));
    const open = suggestions.filter((span) => !rejected.has(identity(span)));
    this.spans = spans.toSorted(readingOrder);
    this.dismissed = dismissed;
    /** The suggestions that have had no answer yet. */
    this.suggestions = this.#unanswered(open, spans).sort(readingOrder);
  }

  /** Marking over a suggestion answers it. Where spans may overlap, only marking its very range does. */
  #unanswered(suggestions, spans) {
    if (!suggestions.length) return suggestions;
    if (this.rules.overlap) {
      const ranges = new Set(spans.map(({ start, end }) => `${start}-${end}`));
      return suggestions.filter(({ start, end }) => !ranges.has(`${start}-${end}`));
    }
    const marked = new Coverage(this.rules.text.length, spans);
    return suggestions.filter((span) => !marked.touches(span));
  }

  get #state() {
    return { spans: this.spans, suggestions: this.suggestions, dismissed: this.dismissed };
  }

  /** One step that can be undone: these become the spans, and the `answered` suggestions go. */
  commit(spans, answered = []) {
    const before = this.#state;
    this.#past = [...this.#past.slice(1 - STEPS_KEPT), before];
    this.#future = [];
    this.spans = this.rules.settle(spans);
    const gone = new Set(answered);
    this.suggestions = this.#unanswered(
      this.suggestions.filter((span) => !gone.has(span)),
      this.spans,
    );
    this.#rememberRejected(before);
  }

  /** A suggestion that is neither open nor a mark was rejected, and must not come back on reload. */
  #rememberRejected({ spans, suggestions }) {
    const standing = [...this.spans, ...this.suggestions];
    const kept = new Set(standing);
    const gone = [...suggestions, ...spans.filter((span) => span.origin)].filter(
      (span) => span.label && !kept.has(span),
    );
    const starts = new Set(gone.map((span) => span.start));
    const known = new Set(
      [...standing, ...this.dismissed].filter((span) => starts.has(span.start)).map(identity),
    );
    const rejected = gone.filter((span) => !known.has(identity(span)));
    this.dismissed = [
      ...this.dismissed,
      ...rejected.map(({ start, end, label }) => ({ start, end, label })),
    ];
  }

  /** Replace some spans within the present step. */
  amend(replacements) {
    this.spans = this.spans.map((span) => replacements.get(span) ?? span);
  }

  undo() {
    return this.#travel(this.#past, this.#future);
  }

  redo() {
    return this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return false;
    to.push(this.#state);
    Object.assign(this, from.pop());
    return true;
  }
}
