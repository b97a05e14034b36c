"""Laying spans over tokens, for everything that works with one tag a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import add

from tagging.records import Record
from tagging.spans import Offsets, Ranged, Span, cover, stripped
from tagging.text.normalization import form_of


class TokenIndex:
    """Finds the tokens that a range of the text touches."""

    def __init__(self, tokens: Sequence[Offsets]) -> None:
        self.starts = [start for start, _ in tokens]
        self.ends = [end for _, end in tokens]

    def touching(self, start: int, end: int) -> Offsets:
        """The first token touched and the one after the last."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def fits(self, span: Ranged) -> bool:
        """Whether both edges of the span are token edges."""
        first, after = self.touching(span.start, span.end)
        if first >= after:
            return False
        return self.starts[first] == span.start and self.ends[after - 1] == span.end


class Aligned:
    """A tokenized record whose tokens and sentences are made to fit some spans.

    A span's edge inside a token splits the token, and a sentence never ends inside a span.
    """

    def __init__(self, record: Record, spans: Sequence[Span]) -> None:
        assert record.tokens is not None, "the record must be tokenized first"
        self.tokens = record.tokens
        self.words = record.words()
        self.index = TokenIndex(self.tokens)
        if misfits := [span for span in spans if not self.index.fits(span)]:
            word_at = dict(zip(self.tokens, self.words, strict=True))
            self.tokens = _cut(record.text, self.tokens, misfits)
            self.words = [
                word_at.get((s, e)) or form_of(record.text[s:e], record.normalization)
                for s, e in self.tokens
            ]
            self.index = TokenIndex(self.tokens)
        # Each span's tokens and each sentence's, as (first, one after the last).
        self.ranges = [self.index.touching(span.start, span.end) for span in spans]
        self.sentences = self._sentences(record.sentences or ())

    def _sentences(self, sentences: Sequence[Offsets]) -> list[Offsets]:
        edges = {0, len(self.tokens)}
        if len(sentences) > 1:
            edges.update(bisect_left(self.index.starts, start) for start, _ in sentences[1:])
            for first, after in self.ranges:
                edges.difference_update(range(first + 1, after))
        return list(pairwise(sorted(edges)))


def spaced(words: Sequence[str], start: int) -> list[Offsets]:
    """Where the words lie if they are joined by spaces, from `start` on."""
    lengths = list(map(len, words))
    starts = list(accumulate([length + 1 for length in lengths], initial=start))
    return list(zip(starts, map(add, starts, lengths), strict=False))


def located(words: Sequence[str], text: str, start: int) -> list[Offsets] | None:
    """Where the words lie in a text at `start`, or None if it is not those words and whitespace."""
    tokens, at = [], 0
    for word in words:
        found = text.find(word, at)
        if found != at and (found < 0 or not text[at:found].isspace()):
            return None
        at = found + len(word)
        tokens.append((start + found, start + at))
    return None if text[at:].strip() else tokens


def _cut(text: str, tokens: Sequence[Offsets], spans: Sequence[Span]) -> list[Offsets]:
    """Tokens split at the spans' edges, and new ones for edges that no token covers."""
    covered = bytearray(len(text))
    edges: set[int] = set()
    for start, end in tokens:
        cover(covered, start, end)
        edges.update((start, end))
    for span in spans:
        edges.update((span.start, span.end))
        for at in (span.start, span.end - 1):
            if not covered[at]:
                covered[at] = 1
                edges.update((at, at + 1))
    pieces = (stripped(text, *each) for each in pairwise(sorted(edges)) if covered[each[0]])
    return [(start, end) for start, end in pieces if start < end]
