/** Moving through a text, selecting and resizing, with no mouse. */

import { readingOrder } from "./ranges.js";

const byDoubt = (a, b) => (a.confidence ?? 1) - (b.confidence ?? 1) || readingOrder(a, b);

/** The spans that Tab goes through, and their order. */
export function tour(editor) {
  const { suggestions } = editor.marks;
  const doubts = editor.view.tokenTags && suggestions.some((span) => span.confidence != null);
  return doubts
    ? { stops: suggestions.toSorted(byDoubt), order: byDoubt }
    : { stops: editor.all(), order: readingOrder };
}

export class Cursor {
  #lastDoubt = new WeakMap(); // a document's marks -> span
  #growsBackward = false;

  /** @param {import("./editor.js").SpanEditor} editor */
  constructor(editor) {
    this.editor = editor;
    this.view = editor.view;
  }

  /** 1 for forward and -1 for backward: in a right-to-left line, the left arrow goes forward. */
  direction(key) {
    const mirrored = this.view.text.isRightToLeft(
      this.editor.place?.start ?? this.view.extent.start,
    );
    return key.endsWith("Right") === mirrored ? -1 : 1;
  }

  #token(index) {
    const token = this.view.tokens.at(index);
    const { start, end } = this.view.extent;
    return token && start <= token.start && token.end <= end ? token : undefined;
  }

  #go(range) {
    if (!range) return;
    this.editor.select(range);
    this.view.reveal(range);
  }

  /** To the next or the previous token. */
  step(direction) {
    const { tokens, extent } = this.view;
    const place = this.editor.place;
    if (!place) return this.#go(this.#token(tokens.after(extent.start)));
    this.#go(this.#token(direction > 0 ? tokens.after(place.end) : tokens.before(place.start)));
  }

  /** To the nearest token on the line below or above. */
  line(direction) {
    const { view } = this;
    if (!this.editor.place) return this.step(1);
    let index = view.tokens.after(this.editor.place.start);
    if (!this.#token(index)) return;
    const [from] = view.rects(this.#token(index));
    let best;
    for (let token; (token = this.#token((index += direction)));) {
      const [box] = view.rects(token);
      const below = (other) => box && (box.top - other.top) * direction > other.height / 2;
      if (!below(from)) continue;
      if (best && below(best.box)) break;
      const distance = Math.abs(box.left + box.right - from.left - from.right);
      if (!best || distance < best.distance) best = { token, box, distance };
    }
    this.#go(best?.token);
  }

  /** Move an edge of the current span or of the selection by a token, or `exact`ly a character. */
  stretch(direction, { start = false, exact = false } = {}) {
    const { editor, view } = this;
    const { target } = editor;
    if (!target) return this.step(direction);
    const resizing = editor.current && !view.tokenTags;
    // A selection of one token grows whichever way it is pushed, and shrinks from that side.
    if (view.tokens.within(target).length < 2) this.#growsBackward = direction < 0 && !exact;
    const edge = start || (this.#growsBackward && !resizing) ? "start" : "end";
    let range = { start: target.start, end: target.end };
    // Go on past whatever the rules would trim off again, such as a comma.
    while ((range = this.#moved(range, edge, direction, exact && !editor.rules.snap))) {
      const fitted = editor.rules.fit(range, true).range;
      if (!fitted || fitted[edge] === target[edge]) continue;
      if (resizing) editor.resize(fitted, true);
      else editor.select(fitted);
      const at = edge === "end" ? fitted.end - 1 : fitted.start;
      return view.reveal({ start: at, end: at + 1 });
    }
  }

  #moved(range, edge, direction, exact) {
    const { text, tokens, extent } = this.view;
    const from = range[edge];
    if (from === (direction > 0 ? extent.end : extent.start)) return null;
    let to;
    if (exact) to = direction > 0 ? text.graphemeAt(from).end : text.graphemeAt(from - 1).start;
    else {
      let index = direction > 0 ? tokens.after(from) : tokens.before(from);
      if ((this.#token(index)?.[edge] - from) * direction <= 0) index += direction;
      to = this.#token(index)?.[edge];
    }
    const moved = { ...range, [edge]: to };
    return moved.start < moved.end ? moved : null;
  }

  /** To the next or the previous span. On a token layer, the tagger's doubtful words come first. */
  jump(direction) {
    const { editor, view } = this;
    const { stops, order } = tour(editor);
    if (!stops.length) return false;
    // Tagging moves on a word, so the tour of doubts goes on from its own last stop.
    const place = order === byDoubt ? this.#lastDoubt.get(editor.marks) : this.editor.place;
    let index = stops.indexOf(place);
    if (index < 0) {
      const next = place ? stops.findIndex((span) => order(span, place) >= 0) : 0;
      index = Math.max(next, 0) - (direction > 0 ? 1 : 0);
    }
    editor.pick(stops.at((index + direction) % stops.length));
    this.#lastDoubt.set(editor.marks, editor.current);
    view.reveal(editor.current);
  }

  /** On a token layer, work begins at the most doubtful word, or else at the first. */
  begin() {
    if (!this.view.tokenTags) return;
    if (this.editor.marks.suggestions.length) this.jump(1);
    else this.step(1);
  }

  /** To the next suggestion, if one is left. */
  toSuggestion() {
    const { editor } = this;
    const { suggestions } = editor.marks;
    if (!suggestions.length) return;
    if (tour(editor).order === byDoubt) return this.jump(1);
    editor.pick(
      suggestions.find((span) => span.start >= (this.editor.place?.start ?? 0)) ?? suggestions[0],
    );
    this.view.reveal(editor.current);
  }
}
