/**
 * Editing spans in a view. It fires "open" on a new text, "change" when the spans or the rejected
 * suggestions change, and "update" when anything that a panel might show does.
 */

import { plural, toast } from "../dom.js";
import { Marks } from "./marks.js";
import { covers, identity, overlaps, readingOrder, sameRange, without } from "./ranges.js";
import { Rules } from "./rules.js";
import { offerValues } from "./values.js";
import { SpanView } from "./view.js";

const unvalued = (span) => without(span, "value", "value_unknown", "confidence");

export class SpanEditor extends EventTarget {
  /** The span or suggestion that commands apply to. @type {import("./ranges.js").Span | null} */
  current = null;
  /** Otherwise, the text that is selected. @type {import("./ranges.js").Stretch | null} */
  selection = null;
  /** The label that a selection gets at once. @type {string | null} */
  armed = null;
  /** Where the person last was, for the keys to go on from when nothing is selected. */
  lastPlace = null;
  #drawnArmed = false;

  /**
   * @param {HTMLElement} element
   * @param {import("./labels.js").Layer} layer
   * @param {(quotes: {label: string, text: string}[]) => Promise<unknown[]>} [offer] their values
   */
  constructor(element, layer, offer) {
    super();
    this.layer = layer;
    this.offer = offer;
    this.view = new SpanView(element, layer);
    this.labels = this.view.labels;
  }

  /** Start on a text, with what `SpanView.show` takes and the suggestions `dismissed` before. */
  open(content) {
    this.view.show(content);
    this.text = this.view.text;
    this.rules = new Rules(this.layer, this.view);
    this.marks = new Marks(this.rules, content);
    this.view.draw(this.marks.spans, this.marks.suggestions);
    this.lastPlace = null;
    this.pick(null);
    this.dispatchEvent(new Event("open"));
  }

  /** What the next command is about: the current span, or else the selection. */
  get target() {
    return this.current ?? this.selection;
  }

  /** Where the keys go on from. */
  get place() {
    return this.target ?? this.lastPlace;
  }

  get onSuggestion() {
    return this.view.isSuggestion(this.current);
  }

  pick(span) {
    [this.current, this.selection] = [span, null];
    this.#showTarget();
  }

  /** Select text. On a token layer, a selection of one tagged word is its span. */
  select(range) {
    this.#aim(range);
    this.#showTarget();
  }

  #aim(range) {
    const tag = this.view.tokenTags && range && this.all().find((span) => sameRange(span, range));
    [this.current, this.selection] = tag ? [tag, null] : [null, range];
  }

  #showTarget() {
    const { current, selection } = this;
    this.#drawnArmed = false;
    this.view.setCurrent(this.view.tokenTags ? this.target : current);
    this.view.highlight("selected", selection && !this.view.tokenTags ? [selection] : []);
    this.dispatchEvent(new Event("update"));
  }

  /** Spans and suggestions together, in reading order. */
  all() {
    return [...this.marks.spans, ...this.marks.suggestions].sort(readingOrder);
  }

  /** The person has drawn over some text: select it or, with a label armed, mark it. */
  drawn(selection, exact = false) {
    const { range, reason } = this.rules.fit(selection, exact);
    if (reason) toast(reason);
    if (!range || !this.armed) return this.select(range);
    this.#aim(range); // not shown, unless no span takes its place
    const { target } = this;
    this.mark({ label: this.armed });
    if (this.target === target) this.#showTarget();
    this.#drawnArmed = true;
  }

  arm(label) {
    this.armed = label;
    this.dispatchEvent(new Event("update"));
  }

  /** A label's key or button: mark, relabel or, with nothing to label, arm it. */
  choose(label) {
    if (this.target && !this.#drawnArmed) return this.mark({ label });
    this.pick(null);
    this.arm(this.armed === label ? null : label);
  }

  /** Give the target a label, or make it unsure. */
  mark(what) {
    const { current, selection } = this;
    if (current?.label === what.label && this.onSuggestion) this.accept();
    else if (current && current.label !== what.label) {
      const unknown = current.unknown && Boolean(current.label);
      this.#put([{ ...without(unvalued(current), "attributes"), unknown, ...what }], current);
    } else if (selection) {
      const { range, reason } = this.rules.fit(selection, true);
      if (reason) toast(reason);
      if (!range) return;
      const ranges = this.view.tokenTags ? this.view.tokens.within(range) : [range];
      this.#put(ranges.map((each) => ({ ...each, ...what })));
    }
  }

  toggleUnsure() {
    const span = this.current;
    if (!span) this.mark({ label: null, unknown: true });
    else if (span.label) this.edit({ unknown: !span.unknown });
    else this.remove();
  }

  /** Change the current span's value, attributes or comment. A suggestion becomes a mark by it. */
  edit(changes) {
    this.#put([{ ...this.current, ...changes }], this.current);
  }

  /** Give the current span other edges. It never pushes a neighbour out. */
  resize(selection, exact = false) {
    const span = this.current;
    const { range, reason } = this.rules.fit(selection, exact);
    if (reason) toast(reason);
    if (!range || sameRange(range, span)) return;
    const resized = { ...unvalued(span), ...range };
    const [other] = this.#inTheWay([resized], span);
    if (!other) return this.#put([resized], span);
    const rule = this.rules.overlap
      ? "is marked so already"
      : "is in the way: this layer allows no overlaps";
    toast(`“${this.text.brief(other)}” ${rule}.`);
  }

  #inTheWay(spans, except) {
    const clashes = this.rules.clashesWith(spans);
    return this.marks.spans.filter((span) => span !== except && clashes.test(span));
  }

  /** Put spans in, in place of `old` and of those that they cannot stand beside. */
  #put(spans, old) {
    const [span] = spans.slice(-1);
    const displaced = this.#inTheWay(spans, old);
    if (!old && spans.length === 1 && displaced[0] && identity(displaced[0]) === identity(span)) {
      return this.pick(displaced[0]);
    }
    if (displaced.length && !this.view.tokenTags && !this.rules.overlap) {
      const what =
        displaced.length > 1
          ? plural(displaced.length, "span")
          : `“${this.text.brief(displaced[0])}”`;
      toast(`Replaced ${what}: this layer allows no overlaps. Ctrl+Z undoes it.`);
    }
    const gone = new Set([old, ...displaced]);
    this.commit([...this.marks.spans.filter((each) => !gone.has(each)), ...spans], [old], span);
  }

  /** Remove the current span or the selected ones, or reject the current suggestion. */
  remove() {
    const { current, selection } = this;
    const selected = current
      ? [current]
      : this.all().filter((span) => selection && overlaps(span, selection));
    if (!selected.length) return;
    // Inside nested spans, only the innermost goes.
    const around = selected.findLast((span) => selection && covers(span, selection));
    const gone = new Set(around ? [around] : selected);
    this.commit(
      this.marks.spans.filter((span) => !gone.has(span)),
      [...gone],
    );
    this.lastPlace = [...gone][0];
    if (this.view.tokenTags) this.select({ start: this.lastPlace.start, end: this.lastPlace.end });
  }

  accept(suggestions = [this.current]) {
    const fitted = suggestions.flatMap((span) => {
      const { range } = this.rules.fit(span, true);
      return range ? [{ ...span, ...range }] : [];
    });
    const { spans, added } = this.rules.addWhereFree(this.marks.spans, fitted);
    const left = suggestions.length - added.length;
    if (left) toast(`Left out ${plural(left, "suggestion")} that would break this layer’s rules.`);
    this.commit(spans, suggestions, suggestions.length === 1 ? added[0] : null);
  }

  acceptAll() {
    if (this.marks.suggestions.length) this.accept(this.marks.suggestions);
  }

  undo() {
    const before = this.marks.spans;
    if (this.marks.undo()) this.#changed(before);
    else toast("There is nothing to undo.");
  }

  redo() {
    const before = this.marks.spans;
    if (this.marks.redo()) this.#changed(before);
    else toast("There is nothing to redo.");
  }

  /** Make these the spans, in one step that can be undone, and go to `current` among them. */
  commit(spans, answered = [], current = null) {
    const before = this.marks.spans;
    this.marks.commit(spans, answered);
    if (this.marks.spans.length < spans.length)
      toast("Joined with its neighbour: this layer merges neighbours of one label.");
    this.#changed(before, current);
  }

  #changed(before, current) {
    const { spans, suggestions } = this.marks;
    const known = new Set(before);
    const added = spans.filter((span) => !known.has(span));
    const joined = (span) => current && span.label === current.label && covers(span, current);
    this.lastPlace = this.place;
    this.view.draw(spans, suggestions);
    this.pick(spans.includes(current) ? current : (added.find(joined) ?? null));
    this.dispatchEvent(new Event("change"));
    offerValues(this, added);
  }

  /** Swap spans for fuller ones, within the present step and without moving what is selected. */
  amend(replacements) {
    const { marks, view } = this;
    marks.amend(replacements);
    this.current = replacements.get(this.current) ?? this.current;
    view.draw(marks.spans, marks.suggestions);
    view.setCurrent(view.tokenTags ? this.target : this.current);
    this.dispatchEvent(new Event("update"));
    this.dispatchEvent(new Event("change"));
  }
}
