"""Two sets of spans side by side: what they share and where they differ."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from tagging.alignment import TokenIndex
from tagging.gold import Kind, kind_of
from tagging.records import Record
from tagging.schemes import OUTSIDE
from tagging.spans import Span, clusters, hull, overlaps

CONTEXT = 40  # characters on each side of an example
Cell = tuple[str | None, str | None]  # each side's label for one range; None is "not marked"


class Difference(NamedTuple):
    """Spans that are connected by overlap, none of which the other side has."""

    first: list[Span]
    second: list[Span]

    @property
    def kind(self) -> Kind:
        return kind_of(self)

    def near_misses(self) -> tuple[int, int]:
        """How many spans of each side overlap a span of the same label on the other."""
        near = [
            (at, other_at)
            for at, span in enumerate(self.first)
            for other_at, other in enumerate(self.second)
            if span.label == other.label and overlaps(span, other)
        ]
        return len({at for at, _ in near}), len({at for _, at in near})

    def cells(self) -> Iterator[Cell]:
        """Where its spans fall in a confusion matrix."""
        left: dict[tuple[int, int], list[str | None]] = {}
        for span in self.second:
            left.setdefault((span.start, span.end), []).append(span.label)
        for span in self.first:
            labels = left.get((span.start, span.end))
            yield span.label, labels.pop() if labels else None
        for labels in left.values():
            yield from ((None, label) for label in labels)


def match(
    first: Sequence[Span], second: Sequence[Span]
) -> tuple[list[tuple[Span, Span]], list[Difference]]:
    """The spans with one range and label on both sides, and the rest. Unsure matches nothing."""
    ours = {(span.start, span.end, span.label, span.unknown): span for span in first}
    theirs = {(span.start, span.end, span.label, span.unknown): span for span in second}
    same = []
    rest = []
    for key, span in ours.items():
        if key in theirs and not span.unknown:
            same.append((span, theirs.pop(key)))
        else:
            rest.append(_Sided(span.start, span.end, span.label or "", 0, span))
    if not rest and not theirs:
        return same, []
    rest += [_Sided(span.start, span.end, span.label or "", 1, span) for span in theirs.values()]
    differences = []
    for group in clusters(sorted(rest)):
        difference = Difference([], [])
        for each in group:
            difference[each.side].append(each.span)
        differences.append(difference)
    return same, differences


class _Sided(NamedTuple):
    start: int
    end: int
    label: str
    side: int
    span: Span


def token_tags(index: TokenIndex, spans: Sequence[Span]) -> list[str]:
    """One BIO tag a token. A token under several spans has all their tags, joined."""
    tags = [OUTSIDE] * len(index.starts)
    for span in spans:
        first, after = index.touching(span.start, span.end)
        prefix = "B"
        for at in range(first, after):
            tag = f"{prefix}-{span.label}"
            if tags[at] is not OUTSIDE:
                tag = "\n".join(sorted({tag, *tags[at].split("\n")}))
            tags[at] = tag
            prefix = "I"
    return tags


def example(record: Record, **sides: Sequence[Span]) -> dict[str, Any]:
    """Some spans in their context, ready for JSON."""
    start, end = hull([span for spans in sides.values() for span in spans])
    return {
        "id": record.id,
        "start": start,
        "end": end,
        "before": record.text[max(0, start - CONTEXT) : start],
        "text": record.text[start:end],
        "after": record.text[end : end + CONTEXT],
        **msgspec.to_builtins(sides),
    }
