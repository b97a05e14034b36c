"""Records as the sentences of words that statistical taggers read and learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.lattice import Ints, Lattice, Mask, TagSet
from tagging.records import Record
from tagging.taggers.base import has_token_tags
from tagging.taggers.settings import Settings

UNKNOWN = -1  # nobody knows this token's tag
UNASKED = -2  # it is O, or of a label that its record says nothing about
# Longer ones are cut: the lattice holds a sentence whole, and takes a step for each of its tokens.
LONGEST_SENTENCE = 300


@dataclass(frozen=True)
class Sentences:
    """Sentences end to end. None is empty."""

    words: list[str]
    lengths: list[int]

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Sentences":
        words: list[str] = []
        lengths: list[int] = []
        for record in records:
            assert record.tokens is not None, "the record must be tokenized first"
            words += record.words()
            if record.sentences and len(record.sentences) > 1:
                lengths += [after - first for first, after in Aligned(record, ()).sentences]
            elif record.tokens:
                lengths.append(len(record.tokens))
        return cls(words, lengths)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(self.lengths)

    @cached_property
    def types(self) -> tuple[list[str], Ints]:
        """The distinct words, and each token's number among them."""
        numbers = {word: at for at, word in enumerate(dict.fromkeys(self.words))}
        return list(numbers), np.fromiter(map(numbers.__getitem__, self.words), np.intp)

    def __iter__(self) -> Iterator[list[str]]:
        edges = np.cumsum([0, *self.lengths]).tolist()
        return (self.words[first:after] for first, after in pairwise(edges))

    def batches(self, tokens: int) -> Iterator[tuple[slice, "Sentences"]]:
        """Runs of whole sentences, each of about so many tokens, with the place of its tokens."""
        edges = np.cumsum([0, *self.lengths])
        cuts = np.unique(np.searchsorted(edges, [*range(0, edges[-1], tokens), edges[-1]]))
        for first, after in pairwise(cuts.tolist()):
            place = slice(int(edges[first]), int(edges[after]))
            yield place, Sentences(self.words[place], self.lengths[first:after])


@dataclass(frozen=True)
class Lessons:
    """Sentences with all that the gold says of each token's tag."""

    sentences: Sentences
    tagset: TagSet
    tags: Ints  # a tag's number, UNKNOWN or UNASKED
    unasked: Mask  # each row is the tags that the UNASKED tokens of some records may have
    unasked_row: Ints  # for each token

    @classmethod
    def of(cls, records: Sequence[Record], settings: Settings) -> "Lessons":
        labels = {s.label for r in records for s in r.spans or () if s.label and not s.unknown}
        if not labels:
            raise InputError("There is no gold span to learn from. Finish some tasks first.")
        tagset = TagSet(sorted(labels), token_tags=has_token_tags(records, settings))
        words: list[str] = []
        lengths: list[int] = []
        tags: list[int] = []
        rows: list[int] = []
        row_of: dict[frozenset[str], int] = {}
        for record in records:
            unasked = frozenset(labels.intersection(record.unasked))
            aligned, known = _known_tags(record, tagset, UNASKED if unasked else 0)
            words += aligned.words
            tags += known
            rows += [row_of.setdefault(unasked, len(row_of))] * len(known)
            for first, after in aligned.sentences:
                lengths += _cut(known[first:after], tagset)
        masks = [[name[2:] in each or name == "O" for name in tagset.names] for each in row_of]
        arrays = np.array(tags, np.intp), np.array(masks), np.array(rows, np.intp)
        return cls(Sentences(words, lengths), tagset, *arrays)

    def allowed(self) -> Mask:
        """For each token, the tags that the gold does not rule out."""
        allowed: Mask = self.tags[:, None] == np.arange(len(self.tagset))
        allowed[self.tags == UNKNOWN] = True
        unasked = self.tags == UNASKED
        allowed[unasked] = self.unasked[self.unasked_row[unasked]]
        return allowed

    def batches(self) -> Iterator[tuple[slice, "Lessons"]]:
        for place, part in self.sentences.batches(batch_tokens(self.tagset)):
            rows = self.unasked_row[place]
            yield place, Lessons(part, self.tagset, self.tags[place], self.unasked, rows)


def batch_tokens(tagset: TagSet) -> int:
    """Few enough to bound the lattice's memory, and enough to fill each of its steps."""
    return max(500_000 // len(tagset), 5000)


def alike_in_length(lengths: Sequence[int], cells: int) -> Iterator[list[int]]:
    """Indexes in batches that fill about so many cells when padded to their first, the longest."""
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
    while waiting:
        room = max(cells // lengths[waiting[-1]], 1)
        yield [waiting.pop() for _ in range(min(room, len(waiting)))]


def _known_tags(record: Record, tagset: TagSet, outside: int) -> tuple[Aligned, list[int]]:
    """The tags of the outermost spans. The rest of a span that crosses another is unknown."""
    spans = sorted(record.spans or ())
    aligned = Aligned(record, spans)
    tags = [UNKNOWN if tagset.token_tags else outside] * len(aligned.words)
    reach = 0
    for span, (first, after) in zip(spans, aligned.ranges, strict=True):
        if after <= max(first, reach):
            continue
        if first < reach or span.unknown or not span.label:
            first = max(first, reach)
            tags[first:after] = [UNKNOWN] * (after - first)
        else:
            opening = tagset.opening[span.label]
            inside = opening if tagset.token_tags else opening + 1
            tags[first:after] = [opening, *[inside] * (after - first - 1)]
        reach = after
    return aligned, tags


def _cut(tags: list[int], tagset: TagSet) -> list[int]:
    """The lengths of a sentence's parts. No cut falls inside an entity."""
    edges = [0]
    for at in range(LONGEST_SENTENCE, len(tags)):
        inside = not tagset.token_tags and tags[at] > 0 and tags[at] % 2 == 0
        if at - edges[-1] >= LONGEST_SENTENCE and not inside:
            edges.append(at)
    return [after - first for first, after in pairwise([*edges, len(tags)])]
