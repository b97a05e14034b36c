/** A card's text, and short lines of it with spans drawn. */

import { h } from "../dom.js";
import { SourceText } from "../spans/text.js";
import { SpanView } from "../spans/view.js";

const WORDS_AROUND = 3;

export const moved = (ranges, by) =>
  ranges.map((range) => ({ ...range, start: range.start + by, end: range.end + by }));

/** A card as the page uses it: every offset counts from the start of its context. */
export function localized(card) {
  const { offset, text, sentence, tokens, gold } = card.context;
  const here = (holder) => ({ ...holder, spans: moved(holder.spans, -offset) });
  const range = { start: card.start - offset, end: card.end - offset };
  const source = new SourceText(text);
  return {
    ...card,
    offset,
    text,
    source,
    range,
    phrase: source.brief(range, 40),
    sentence: { start: sentence[0] - offset, end: sentence[1] - offset },
    tokens: tokens.map(([start, end]) => [start - offset, end - offset]),
    gold: moved(gold, -offset),
    choices: card.choices.map(here),
    precedents: card.precedents.map(here),
  };
}

/** The disputed range, with a few words of its sentence on either side. */
export function surroundings({ tokens, range, sentence }) {
  const before = tokens
    .filter(([start, end]) => sentence.start <= start && end <= range.start)
    .slice(-WORDS_AROUND);
  const after = tokens
    .filter(([start, end]) => range.end <= start && end <= sentence.end)
    .slice(0, WORDS_AROUND);
  return { start: before[0]?.[0] ?? range.start, end: after.at(-1)?.[1] ?? range.end };
}

/** A view of one line, in which even a token layer's tags stand beside their words. */
export function line(layer, text, spans, excerpt) {
  const view = new SpanView(h("div", { class: "line" }), { ...layer, kind: "spans" });
  view.show({ text, spans, excerpt });
  return view;
}
