/** Cutting a text into blocks, so that an edit redraws one and the browser lays out only those in sight. */

import { Coverage, bisect } from "./ranges.js";

const SHORT = 400; // characters, after which a block ends with its line
const USUAL = 2500; // after which it ends wherever that shows least
const BLANK_LINES = /(?<=\n|^)(?:[ \t\r]*\n)+/gu;

const endsOf = (text, pattern) => text.matches(pattern).map(({ end }) => end);
const firstFrom = (offsets, least) => offsets[bisect(offsets.length, (i) => offsets[i] >= least)];

/**
 * Paragraphs, and the runs of blank lines between them. A long paragraph is cut further.
 * @param {import("./text.js").SourceText} text
 * @returns {{start: number, end: number, blank?: boolean}[]}
 */
export function paragraphs(text, { start, end }, sentences, spans) {
  const blocks = [];
  const lineEnds = endsOf(text, /\n/gu);
  let seams;
  const addUpTo = (limit) => {
    while (start < limit) {
      let cut = Math.min(limit, firstFrom(lineEnds, start + SHORT) ?? limit);
      if (cut - start > 2 * USUAL) {
        seams ??= seamsOf(text, sentences, spans);
        cut = cutAfter(text, start + USUAL, seams);
      }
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

/** Where a cut shows least, the best kind first: between sentences, or words. */
function seamsOf(text, sentences, spans) {
  const inside = new Coverage(
    text.length,
    spans.map(({ start, end }) => ({ start: start + 1, end })),
  );
  const free = (offsets) => offsets.filter((at) => !inside.taken[at]);
  return [free(sentences.map(([at]) => at)), free(endsOf(text, / +/gu))];
}

function cutAfter(text, least, seams) {
  const cuts = seams.map((offsets) => firstFrom(offsets, least));
  return cuts.find((cut) => cut < least + USUAL) ?? text.graphemeAt(least).end;
}
