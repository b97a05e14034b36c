"""What becomes of overlaps and unknowns in a format that has no place for them."""

from collections.abc import Sequence

from msgspec.structs import replace

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.overlap_index import OverlapIndex
from tagging.records import Record
from tagging.spans import Span, first_overlap, without_overlaps


def check_flat(text: str, spans: Sequence[Span], advice: str) -> None:
    if pair := first_overlap(spans):
        first, second = (span.describe(text) for span in pair)
        raise InputError(f"{first} overlaps {second}{advice}")


def keep_longest(text: str, spans: Sequence[Span], notes: list[str]) -> list[Span]:
    """Of overlapping spans the longest stays; of equally long ones, a known one, then the first."""

    def rank(span: Span) -> tuple[int, bool, Span]:
        return span.start - span.end, span.unknown, span

    kept = without_overlaps(sorted(spans, key=rank))
    if len(kept) < len(spans):
        standing, winners = set(kept), OverlapIndex(kept)
        notes += [
            f"Left out {span.describe(text)} for {min(winners.at(span), key=rank).describe(text)}."
            for span in spans
            if span not in standing
        ]
    return sorted(kept)


def untagged(record: Record) -> list[Span]:
    """An unknown span on each token that a token layer has no tag for."""
    tagged = {(span.start, span.end) for span in record.spans or ()}
    tokens = record.tokens or ()
    if strays := tagged.difference(tokens):
        span = next(s for s in record.spans or () if (s.start, s.end) in strays)
        raise InputError(
            f"The tag on {span.describe(record.text)} is not on exactly one token. Tag it again."
        )
    return [Span(*token, None, unknown=True) for token in tokens if token not in tagged]


def drop_unknown_sentences(record: Record, notes: list[str]) -> Record:
    """The record without the tokens and spans of each sentence that holds an unknown."""
    spans = record.spans or []
    aligned = Aligned(record, spans)
    unknown = {
        first for span, (first, _) in zip(spans, aligned.ranges, strict=True) if span.unknown
    }
    kept = [(a, b) for a, b in aligned.sentences if unknown.isdisjoint(range(a, b))]
    if not kept:
        raise InputError("Every sentence holds something unknown, so none is left to write.")
    places = [at for first, after in kept for at in range(first, after)]
    left = set(places)
    spans_left = [s for s, (first, _) in zip(spans, aligned.ranges, strict=True) if first in left]
    notes.append(
        f"Left out {len(aligned.sentences) - len(kept)} of {len(aligned.sentences)} sentences for "
        f"holding something unknown, and {len(spans) - len(spans_left)} spans with them."
    )
    return replace(
        record,
        tokens=[aligned.tokens[at] for at in places],
        forms=[aligned.words[at] for at in places],
        sentences=[(aligned.tokens[a][0], aligned.tokens[b - 1][1]) for a, b in kept],
        spans=spans_left,
    )
