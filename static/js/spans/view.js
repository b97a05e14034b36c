/** The one view of a text with spans, for annotating, adjudicating and reading. */

import { h } from "../dom.js";
import { paragraphs, sections, sentenceBlocks } from "./blocks.js";
import { Labels, caption } from "./labels.js";
import { bisect, covers, readingOrder, sameRange } from "./ranges.js";
import { SourceText } from "./text.js";
import { Tokens } from "./tokens.js";

const DOUBTFUL = 0.9; // a suggested tag below this confidence asks for a look

export class SpanView {
  #blocks = [];
  #startOf = new WeakMap(); // text node -> offset
  #spanOf = new WeakMap(); // mark -> span
  #suggested = new Set();
  #current = null;
  #highlights = new Map(); // name -> {ranges, drawn}

  /**
   * @param {HTMLElement} element
   * @param {import("./labels.js").Layer} layer
   */
  constructor(element, layer) {
    this.element = element;
    this.labels = new Labels(layer);
    this.tokenTags = layer.kind === "tokens";
    element.classList.add("text", "span-view");
    element.classList.toggle("token-tags", this.tokenTags);
    element.classList.toggle("nesting", Boolean(layer.rules?.overlap));
    element.translate = false; // a translated page would hold other text at these offsets
  }

  /** Show a text, or only an `excerpt` of it. Offsets always count from the start of `text`. */
  show({ text, tokens = [], sentences = [], spans = [], suggestions = [], excerpt }) {
    for (const name of this.#highlights.keys()) this.highlight(name, []);
    this.text = new SourceText(text);
    this.tokens = new Tokens(tokens);
    this.extent = excerpt ?? { start: 0, end: this.text.length };
    this.#current = null;
    this.#blocks = this.tokenTags
      ? sentenceBlocks(this.extent, sentences)
      : paragraphs(this.text, this.extent, sentences, [...spans, ...suggestions]);
    const drawn = document.createDocumentFragment();
    for (const blocks of sections(this.#blocks)) drawn.append(this.#section(blocks));
    this.draw(spans, suggestions);
    this.element.replaceChildren(drawn);
  }

  /** A token layer has a mark for each word, so its later sections stay plain text until needed. */
  #section(blocks) {
    const section = h("div", { class: "section" });
    const asleep = this.tokenTags && blocks[0] !== this.#blocks[0];
    for (const block of blocks) {
      const dir = this.tokenTags && this.text.isRightToLeft(block.start) && "rtl";
      block.element = section.appendChild(h("div", { class: block.blank && "blank-lines", dir }));
      Object.assign(block, { asleep, neighbours: blocks });
      if (asleep) this.#drawBlock(block, []);
    }
    section.addEventListener("contentvisibilityautostatechange", ({ skipped }) => {
      if (!skipped) this.#wake(blocks[0]);
    });
    const lines = (blocks.at(-1).end - blocks[0].start) / 70 + blocks.length / 2;
    section.style.containIntrinsicBlockSize = `auto ${Math.ceil(lines * 2.2)}em`;
    return section;
  }

  #wake({ asleep, neighbours }) {
    if (!asleep) return;
    for (const block of neighbours) {
      block.asleep = false;
      this.#drawBlock(block, this.#withUntagged(block, block.spans));
    }
  }

  /** Draw these spans, in place of those drawn before. Only the blocks that differ are touched. */
  draw(spans, suggestions = []) {
    const blocks = this.#blocks;
    const lists = blocks.map(() => []);
    const before = this.#suggested;
    this.#suggested = new Set(suggestions);
    for (const span of [...spans, ...suggestions]) {
      let i = this.#blockAt(span.start);
      while (blocks[i] && blocks[i].start < span.end) lists[i++].push(span);
    }
    const same = (span, old) => span === old && before.has(span) === this.#suggested.has(span);
    blocks.forEach((block, i) => {
      const list = lists[i].sort(readingOrder);
      const pairwise = (alike) =>
        list.length === block.spans?.length && list.every((span, j) => alike(span, block.spans[j]));
      if (!block.asleep && !pairwise(same)) {
        if (pairwise(sameRange)) this.#redress(block, list);
        else this.#drawBlock(block, this.#withUntagged(block, list));
      }
      block.spans = list;
    });
    for (const [name, { ranges }] of this.#highlights) this.highlight(name, ranges);
  }

  /** Spans nest as marks. One that crosses another's end goes on in a second mark. */
  #drawBlock(block, spans) {
    const clip = (at) => Math.max(block.start, Math.min(at, block.end));
    const edges = new Set([
      block.start,
      block.end,
      ...spans.flatMap((s) => [clip(s.start), clip(s.end)]),
    ]);
    const stops = [...edges].sort((a, b) => a - b);
    const root = document.createDocumentFragment();
    const open = [];
    const innermost = () => open.at(-1)?.mark ?? root;
    const enter = (span) => {
      const mark = innermost().appendChild(document.createElement("mark"));
      this.#dress(mark, span);
      block.marks.push(mark);
      open.push({ span, mark });
    };
    block.nodes = [];
    block.marks = [];
    let next = 0;
    stops.forEach((at, i) => {
      const outermost = open.findIndex(({ span }) => span.end <= at);
      const closed = outermost < 0 ? [] : open.splice(outermost);
      for (const { span, mark } of closed) if (span.end <= at) this.#name(mark, span);
      if (at === block.end) return;
      for (const { span } of closed) if (span.end > at) enter(span);
      while (spans[next]?.start <= at) enter(spans[next++]);
      // A lone carriage return ends a line too, and a line feed is just as long.
      const node = new Text(this.text.slice(at, stops[i + 1]).replace(/\r(?!\n|$)/g, "\n"));
      this.#startOf.set(node, at);
      block.nodes.push(innermost().appendChild(node));
    });
    block.element.replaceChildren(root);
  }

  /** New spans on the same ranges keep the text nodes, so a drag that has begun on them goes on. */
  #redress(block, spans) {
    const successors = new Map(block.spans.map((span, i) => [span, spans[i]]));
    for (const mark of block.marks) {
      const span = successors.get(this.#spanOf.get(mark));
      if (!span) continue;
      this.#dress(mark, span);
      if ("label" in mark.dataset) this.#name(mark, span);
    }
  }

  #withUntagged(block, spans) {
    if (!this.tokenTags) return spans;
    const tagged = new Set(spans.map((span) => span.start));
    const bare = this.tokens.within(block).filter((token) => !tagged.has(token.start));
    return [...spans, ...bare.map((token) => ({ ...token, untagged: true }))].sort(readingOrder);
  }

  #dress(mark, span) {
    const suggested = this.isSuggestion(span);
    mark.className = [
      "span",
      this.labels.color(span.label),
      span.untagged && "untagged",
      span.unknown && "unsure",
      span.comment && "commented",
      suggested && "suggestion",
      suggested && span.confidence < DOUBTFUL && "doubtful",
      this.#isCurrent(span) && "current",
    ]
      .filter(Boolean)
      .join(" ");
    this.#spanOf.set(mark, span);
  }

  /** The name is an attribute that CSS draws, so it can never be selected or counted as text. */
  #name(mark, span) {
    const suggested = this.isSuggestion(span);
    mark.setAttribute(
      "data-label",
      this.tokenTags && suggested ? span.label : caption(span, suggested, this.labels.doubt),
    );
  }

  isSuggestion(span) {
    return this.#suggested.has(span);
  }

  #isCurrent(span) {
    const current = this.#current;
    return span === current || (this.tokenTags && current !== null && covers(current, span));
  }

  /** Outline one span or suggestion, or none. On a token layer, any range of tokens. */
  setCurrent(span) {
    const changed = [this.#current, span].filter(Boolean);
    this.#current = span;
    for (const mark of changed
      .flatMap((each) => this.#blocksOf(each))
      .flatMap(({ marks }) => marks)) {
      mark.classList.toggle("current", this.#isCurrent(this.#spanOf.get(mark)));
    }
  }

  /** Tint ranges without redrawing. The names that CSS knows: selected, found, found-now, focus. */
  highlight(name, ranges) {
    if (!CSS.highlights.has(name)) CSS.highlights.set(name, new Highlight());
    const shared = CSS.highlights.get(name);
    for (const old of this.#highlights.get(name)?.drawn ?? []) shared.delete(old);
    // Static ranges, because the browser would update each live one on every change to the page.
    const drawn = ranges.map((range) => new StaticRange(this.domRange(range)));
    for (const range of drawn) shared.add(range);
    this.#highlights.set(name, { ranges, drawn });
  }

  /** Scroll just enough to bring a range into sight. */
  reveal(range, block = "nearest") {
    const { startContainer: node } = this.domRange(range);
    const section = node.parentElement.closest(".section");
    section.classList.add("laid-out");
    const spot = h("div", { class: "spot" });
    const { top, height } = this.rects(range)[0] ?? section.getBoundingClientRect();
    spot.style.top = `${top - section.getBoundingClientRect().top}px`;
    spot.style.height = `${height}px`;
    section.appendChild(spot).scrollIntoView({ block });
    spot.remove();
  }

  #blockAt(offset) {
    return bisect(this.#blocks.length, (i) => this.#blocks[i].end > offset);
  }

  #blocksOf({ start, end }) {
    return this.#blocks.slice(this.#blockAt(start), this.#blockAt(end - 1) + 1);
  }

  /** The spans that an element lies in, the innermost first. */
  spansAt(element) {
    const mark = element?.closest("mark.span");
    return this.#spanOf.has(mark)
      ? [this.#spanOf.get(mark), ...this.spansAt(mark.parentElement)]
      : [];
  }

  /** The boundary points of a range of the text, as `StaticRange` takes them. */
  domRange({ start, end }) {
    const locate = (offset, character) => {
      const block = this.#blocks[this.#blockAt(character)];
      this.#wake(block);
      const { nodes } = block;
      const node = nodes[bisect(nodes.length, (i) => this.#startOf.get(nodes[i]) > character) - 1];
      return [node, this.text.toDom(this.#startOf.get(node), offset)];
    };
    [start, end] = [Math.max(start, this.extent.start), Math.min(end, this.extent.end)];
    const [startContainer, startOffset] = locate(start, start);
    const [endContainer, endOffset] = locate(end, end - 1);
    return { startContainer, startOffset, endContainer, endOffset };
  }

  /** Where a range is on the screen, a box a line. */
  rects(range) {
    const { startContainer, startOffset, endContainer, endOffset } = this.domRange(range);
    const live = new Range();
    live.setStart(startContainer, startOffset);
    live.setEnd(endContainer, endOffset);
    return [...live.getClientRects()];
  }

  /** The offset of any DOM position. One outside the view gives the nearer end of the text. */
  offsetOf(node, domOffset) {
    if (this.#startOf.has(node)) return this.text.fromDom(this.#startOf.get(node), domOffset);
    const point = new Range();
    point.setStart(node, domOffset);
    const reaches = (text) => point.comparePoint(text, text.length) > 0;
    const blocks = this.#blocks;
    const block = blocks[bisect(blocks.length, (i) => reaches(blocks[i].nodes.at(-1)))];
    return block ? this.#startOf.get(block.nodes.find(reaches)) : this.extent.end;
  }

  /** The offset nearest to a point of the screen, or null if the point is off the text. */
  offsetAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y); // Safari's
    const node = caret?.offsetNode ?? caret?.startContainer;
    return this.element.contains(node)
      ? this.offsetOf(node, caret.offset ?? caret.startOffset)
      : null;
  }
}
