/**
 * A document's text, addressed in code points. JavaScript and the DOM count UTF-16 units, and this
 * is the only module that knows it.
 */

import { bisect } from "./ranges.js";

const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

const LOOK_BACK = 2500; // for the start of a line, in a text that may be one line

export class SourceText {
  #string;
  #pairs = []; // the offset of each code point that takes two units
  #graphemes;

  /** @param {string} string */
  constructor(string) {
    this.#string = string;
    for (const { index } of string.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g)) {
      this.#pairs.push(index - this.#pairs.length);
    }
    this.length = string.length - this.#pairs.length;
  }

  #unit(offset) {
    return offset + bisect(this.#pairs.length, (i) => this.#pairs[i] >= offset);
  }

  #offset(unit) {
    return unit - bisect(this.#pairs.length, (i) => this.#pairs[i] + i >= unit);
  }

  slice(start, end) {
    return this.#string.slice(this.#unit(start), this.#unit(end));
  }

  /** @param {import("./ranges.js").Stretch} range */
  quote({ start, end }) {
    return this.slice(start, end);
  }

  /** Spans as the API takes them, each quoting its text. */
  quoted(spans) {
    return spans.map((span) => ({ ...span, text: this.quote(span) }));
  }

  /** The quote as messages and lists show it: on one line, and short. */
  brief({ start, end }, limit = 60) {
    const quote = this.slice(start, Math.min(end, start + limit)).replace(/\s+/g, " ");
    return end - start > limit ? `${quote}…` : quote;
  }

  /** The offset of a DOM position inside a text node that begins at `start`. */
  fromDom(start, domOffset) {
    return this.#offset(this.#unit(start) + domOffset);
  }

  /** The DOM position of an offset inside a text node that begins at `start`. */
  toDom(start, offset) {
    return this.#unit(offset) - this.#unit(start);
  }

  /** The whole character around an offset: a letter with its accents, or a joined emoji. */
  graphemeAt(offset) {
    this.#graphemes ??= new Intl.Segmenter().segment(this.#string);
    const { index, segment } = this.#graphemes.containing(this.#unit(offset));
    return { start: this.#offset(index), end: this.#offset(index + segment.length) };
  }

  /** Every match of a pattern with the flags g and u. */
  matches(pattern) {
    return Array.from(this.#string.matchAll(pattern), ({ 0: found, index }) => ({
      start: this.#offset(index),
      end: this.#offset(index + found.length),
    }));
  }

  /** Every place where a phrase stands, however it is spaced. */
  find(phrase, { anyCase = false } = {}) {
    const pattern = phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
    return this.matches(new RegExp(pattern, anyCase ? "giu" : "gu"));
  }

  /** Whether the character at an offset is written from right to left. */
  runsLeft(offset) {
    return RIGHT_TO_LEFT.test(this.slice(offset, offset + 1));
  }

  /** Whether the line around an offset reads from right to left, as its first letter decides. */
  isRightToLeft(offset) {
    const at = this.#unit(offset);
    const from = Math.max(0, at - LOOK_BACK);
    const line = from + this.#string.slice(from, at).lastIndexOf("\n") + 1;
    return RIGHT_TO_LEFT.test(/\p{L}/u.exec(this.#string.slice(line, line + 400))?.[0] ?? "");
  }
}
