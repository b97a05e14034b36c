"""A record as words with one tag each, and back: what the token-based formats share."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.formats.reading.tags import MASK, spans_of
from tagging.records import Record
from tagging.schemes import Chunk, Scheme
from tagging.spans import Offsets

_BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]|^\s|\s$")


class Rows(NamedTuple):
    record: Record
    tokens: Sequence[Offsets]
    words: list[str]
    tags: list[str]
    sentences: list[Offsets]  # each one's first token, and the one after its last

    def read_back(self, words: list[str], sentences: Sequence[Sequence[str]]) -> Record:
        """The record that these words, and these tags for each sentence, stand for."""
        if words != self.words or sum(map(len, sentences)) != len(words):
            raise InputError("Its tokens differ.")
        spans, at = [], 0
        for tags in sentences:
            spans += spans_of(tags, self.tokens[at : at + len(tags)], self.record.token_tags)
            at += len(tags)
        return Record(text=self.record.text, spans=spans)


def rows_of(record: Record, scheme: Scheme) -> Rows:
    """The record's spans must not overlap. Its unknown ones are masked."""
    spans = sorted(record.spans or ())
    aligned = Aligned(record, spans)
    if not aligned.tokens:
        raise InputError("The text has no tokens.")
    placed = list(zip(spans, aligned.ranges, strict=True))
    if record.token_tags:
        if any(span.label == MASK for span in spans):
            raise InputError(f"The label “{MASK}” would be read as a missing tag. Rename it.")
        tags = [MASK if span.unknown else span.label or MASK for span in spans]
    else:
        chunks = [Chunk(a, b, span.label or "") for span, (a, b) in placed if not span.unknown]
        tags = _encode(scheme, chunks, aligned.sentences)
        if len(chunks) < len(spans):
            for span, (first, after) in placed:
                if span.unknown:
                    tags[first:after] = [MASK] * (after - first)
    return Rows(record, aligned.tokens, aligned.words, tags, aligned.sentences)


def check_labels(record: Record, reserved: str = "") -> None:
    """Refuses a label that would break a line of columns."""
    for span in record.spans or ():
        if span.label and (_BREAKS.search(span.label) or (reserved and reserved in span.label)):
            raise InputError(f"The label {span.label!r} cannot stand in a column. Rename it.")


def _encode(scheme: Scheme, chunks: list[Chunk], sentences: list[Offsets]) -> list[str]:
    """Each sentence by itself, since entities on either side of a break are not adjacent."""
    if len(sentences) == 1:
        return scheme.encode(chunks, sentences[0][1])
    tags: list[str] = []
    chunks.reverse()
    for first, after in sentences:
        inside = []
        while chunks and chunks[-1].start < after:
            start, end, label = chunks.pop()
            inside.append(Chunk(start - first, end - first, label))
        tags += scheme.encode(inside, after - first)
    return tags
