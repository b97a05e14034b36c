"""Spans: half-open ranges of Unicode code points in a document's text, with a label."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from tagging.errors import InputError, shorten

Offsets = tuple[int, int]
Value = str | int | float | bool


class Span(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One mark. Its JSON form is the one that the native format and the API use."""

    start: int
    end: int
    label: str | None
    unknown: bool = False  # an annotator's "unsure", or gold unknown
    value: Value | None = None
    value_unknown: bool = False
    attributes: dict[str, Value] | None = None
    comment: str = ""
    origin: str = ""  # the suggestion's source, such as "crf-3"; empty when it was drawn
    confidence: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise InputError(
                f"The span from {self.start} to {self.end} is empty or reversed: "
                "its start must be 0 or more, and before its end."
            )
        if not self.label and not self.unknown:
            raise InputError(f"The span from {self.start} to {self.end} needs a label.")

    def __hash__(self) -> int:
        return hash((self.start, self.end, self.label))

    def __lt__(self, other: "Span") -> bool:
        """Reading order: of two spans that start together, the outer one comes first."""
        ours = self.start, -self.end, self.label or ""
        return ours < (other.start, -other.end, other.label or "")

    def bare(self) -> "Span":
        """What the span says about the text, without who said it, why or how surely."""
        if self.comment or self.origin or self.confidence is not None:
            return replace(self, comment="", origin="", confidence=None)
        return self

    def describe(self, text: str) -> str:
        """The span as messages name it: “Oslo” (3–7, LOC)."""
        quote = shorten(text[self.start : self.end])
        return f"“{quote}” ({self.start}–{self.end}, {self.label or 'unknown'})"


class QuotedSpan(Span, frozen=True, omit_defaults=True, gc=False):
    """A span as it arrives from outside, which may quote the text that it means."""

    label: str | None = None
    text: str | None = None

    def checked(self, text: str) -> Span:
        found = text[self.start : self.end]
        if self.text is not None and self.text != found:
            raise InputError(
                f"The span from {self.start} to {self.end} quotes “{shorten(self.text)}”, but the "
                f"text there is “{shorten(found)}”. Offsets count Unicode code points."
            )
        return Span(*msgspec.structs.astuple(self)[:-1])


class Ranged(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Range(NamedTuple):
    start: int
    end: int


R = TypeVar("R", bound=Ranged)


def overlaps(a: Ranged, b: Ranged) -> bool:
    """Ranges that only touch do not overlap."""
    return a.start < b.end and b.start < a.end


def lies_in(inner: Ranged, outer: Ranged) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def hull(ranges: Sequence[Ranged]) -> Range:
    return Range(min(each.start for each in ranges), max(each.end for each in ranges))


def clusters(ranges: Iterable[R]) -> list[list[R]]:
    """The groups that are connected by overlap, in reading order."""
    groups: list[list[R]] = []
    reach = -1
    for each in sorted(ranges, key=lambda each: (each.start, -each.end)):
        if each.start < reach:
            groups[-1].append(each)
        else:
            groups.append([each])
        reach = max(reach, each.end)
    return groups


def without_overlaps(ranked: Sequence[R]) -> list[R]:
    """Each range, in the order given, unless it overlaps one that was kept before it."""
    taken = bytearray(max((each.end for each in ranked), default=0))
    kept = []
    for each in ranked:
        if taken.find(1, each.start, each.end) < 0:
            cover(taken, each.start, each.end)
            kept.append(each)
    return kept


def cover(flags: bytearray, start: int, end: int) -> None:
    """Set a range of flags, of which there is one for each character of a text."""
    flags[start:end] = b"\1" * (end - start)


def first_overlap(spans: Iterable[Span]) -> tuple[Span, Span] | None:
    return next(((group[0], group[1]) for group in clusters(spans) if len(group) > 1), None)


def check_inside(text: str, span: Span) -> None:
    if span.end > len(text):
        raise InputError(
            f"The span from {span.start} to {span.end} ends past the text, which has "
            f"{len(text)} characters. Offsets count Unicode code points."
        )


def stripped(text: str, start: int, end: int) -> Offsets:
    """The range without whitespace at its edges. It is empty if it holds nothing else."""
    quote = text[start:end].lstrip()
    start = end - len(quote)
    return start, start + len(quote.rstrip())


def trim(text: str, span: Span) -> Span | None:
    """The span without whitespace at its edges, or None if it holds nothing else."""
    start, end = stripped(text, span.start, span.end)
    if start == span.start and end == span.end:
        return span
    return replace(span, start=start, end=end) if start < end else None


def with_context(text: str, start: int, end: int, around: int) -> Offsets:
    """The range with up to `around` characters more on either side, cut between words."""
    first, last = max(start - around, 0), min(end + around, len(text))
    if first:
        first = text.find(" ", first, start) + 1 or first
    if last < len(text):
        last = max(text.rfind(" ", end, last), 0) or last
    return first, last
