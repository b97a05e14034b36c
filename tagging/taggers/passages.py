"""The passages that a language model is shown, and the way back from its quotes to the source."""

import re
from collections.abc import Iterator

from tagging.alignment import Aligned, TokenIndex, spaced
from tagging.records import Record
from tagging.spans import Offsets

PASSAGE = 1500  # characters in one question


class Passage:
    """Some of a record's tokens, as the model is shown them."""

    def __init__(self, record: Record, first: int, after: int, token_tags: bool) -> None:
        self.token_tags = token_tags
        self.sources = (record.tokens or [])[first:after]
        self.shift = self.sources[0][0]
        self.text = record.text[self.shift : self.sources[-1][1]]
        self.tokens = [(start - self.shift, end - self.shift) for start, end in self.sources]
        if token_tags:
            words = [record.text[start:end] for start, end in self.sources]
            self.text, self.tokens = " ".join(words), spaced(words, 0)
        self._index = TokenIndex(self.tokens)

    def source(self, start: int, end: int) -> Offsets:
        if self.token_tags:
            return self.sources[self._index.touching(start, end)[0]]
        return start + self.shift, end + self.shift

    def follows(self, start: int, words: str) -> bool:
        return "".join(self.text[:start].split()).endswith("".join(words.split()))

    def occurrences(self, quote: str) -> Iterator[Offsets]:
        """Whitespace may differ. Part of a word, as “Ada” is of “Adam”, is no occurrence."""
        if not (pattern := r"\s+".join(map(re.escape, quote.split()))):
            return
        for match in re.finditer(f"(?=({pattern}))", self.text):
            start, end = match.span(1)
            first, after = self._index.touching(start, end)
            if first >= after:
                continue
            opens, closes = self.tokens[first][0] == start, self.tokens[after - 1][1] == end
            if self.token_tags:
                if opens and closes and after == first + 1:
                    yield start, end
            elif (opens or self._is_seam(start)) and (closes or self._is_seam(end)):
                yield start, end

    def _is_seam(self, at: int) -> bool:
        pair = self.text[max(at - 1, 0) : at + 1]
        return not (pair.isalpha() or pair.isdigit())


def passages(record: Record, token_tags: bool) -> Iterator[Passage]:
    """The whole record, cut after sentences; a sentence that is too long is cut after a token."""
    aligned = Aligned(record, ())
    sentence_ends = {after for _, after in aligned.sentences}
    first = cut = 0
    for at, (_, end) in enumerate(aligned.tokens):
        cut = at if at in sentence_ends else cut
        if end - aligned.tokens[first][0] > PASSAGE and at > first:
            after = cut if cut > first else at
            yield Passage(record, first, after, token_tags)
            first = after
    if aligned.tokens:
        yield Passage(record, first, len(aligned.tokens), token_tags)
