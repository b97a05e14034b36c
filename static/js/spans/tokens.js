/** A document's tokens, in order. */

import { bisect } from "./ranges.js";

export class Tokens {
  /** @param {[number, number][]} offsets */
  constructor(offsets) {
    this.offsets = offsets;
    this.length = offsets.length;
  }

  /** @returns {import("./ranges.js").Stretch | undefined} */
  at(index) {
    const token = this.offsets[index];
    return token && { start: token[0], end: token[1] };
  }

  /** The index of the first token that ends after an offset. */
  after(offset) {
    return bisect(this.length, (i) => this.offsets[i][1] > offset);
  }

  /** The index of the last token that starts before an offset, or -1. */
  before(offset) {
    return bisect(this.length, (i) => this.offsets[i][0] >= offset) - 1;
  }

  /** The tokens that a range touches. */
  within({ start, end }) {
    const touched = this.offsets.slice(this.after(start), this.before(end) + 1);
    return touched.map(([start, end]) => ({ start, end }));
  }

  /** A range widened to whole tokens, or null if it touches none. */
  snap({ start, end }) {
    const [first, last] = [this.after(start), this.before(end)];
    return first <= last ? { start: this.offsets[first][0], end: this.offsets[last][1] } : null;
  }
}
