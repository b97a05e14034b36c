/** Cutting a text into blocks, so that an edit redraws one and the browser lays out only those in sight. */

import { Coverage, bisect } from "./ranges.js";

const USUAL = 2500; // characters
const BLANK_LINES = /(?<=\n|^)(?:[ \t\r]*\n)+/gu;

/**
 * Paragraphs, and the runs of blank lines between them. A very long paragraph is cut further.
 * @param {import("./text.js").SourceText} text
 * @returns {{start: number, end: number, blank?: boolean}[]}
 */
export function paragraphs(text, { start, end }, sentences, spans) {
  const blocks = [];
  let seams;
  const addUpTo = (limit) => {
    while (start < limit) {
      const long = limit - start > 2 * USUAL;
      if (long) seams ??= seamsOf(text, sentences, spans);
      const cut = long ? cutAfter(text, start + USUAL, seams) : limit;
      blocks.push({ start, end: (start = cut) });
    }
  };
  for (const gap of text.matches(BLANK_LINES)) {
    if (gap.start < start || gap.end > end) continue;
    addUpTo(gap.start);
    blocks.push({ ...gap, blank: true });
    start = gap.end;
  }
  addUpTo(end);
  return blocks;
}

/** A block a sentence, as a token layer is read. */
export function sentenceBlocks({ start, end }, sentences) {
  const cuts = [
    start,
    ...sentences
      .slice(1)
      .map(([at]) => at)
      .filter((at) => start < at && at < end),
  ];
  return cuts.map((at, i) => ({ start: at, end: cuts[i + 1] ?? end }));
}

/** Neighbouring blocks, in groups that are worth skipping as one when out of sight. */
export function sections(blocks) {
  const groups = [];
  for (const block of blocks) {
    const group = groups.at(-1);
    if (group && block.start - group[0].start < USUAL) group.push(block);
    else groups.push([block]);
  }
  return groups;
}

/** Where a cut shows least, the best kind first: between lines, sentences, or words. */
function seamsOf(text, sentences, spans) {
  const inside = new Coverage(
    text.length,
    spans.map(({ start, end }) => ({ start: start + 1, end })),
  );
  const ends = (pattern) => text.matches(pattern).map((match) => match.end);
  const free = (offsets) => offsets.filter((at) => !inside.taken[at]);
  let words;
  return [ends(/\n/gu), free(sentences.map(([at]) => at))]
    .map((offsets) => () => offsets)
    .concat(() => (words ??= free(ends(/ +/gu))));
}

function cutAfter(text, least, seams) {
  for (const kind of seams) {
    const offsets = kind();
    const cut = offsets[bisect(offsets.length, (i) => offsets[i] >= least)];
    if (cut < least + USUAL) return cut;
  }
  return text.graphemeAt(least).end;
}
