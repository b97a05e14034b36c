"""Gold as one pure function of a task's annotations, imported gold and decisions.

A decision outranks an import, which outranks unanimity. Whatever annotators marked that none of
the three accounts for is in dispute.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagging.records import Ruling
from tagging.spans import Ranged, Span, clusters, hull, overlaps


class Basis(StrEnum):
    """How a gold span came to be."""

    SINGLE = "single"
    AGREED = "agreed"
    DECIDED = "decided"
    BULK = "bulk"
    IMPORTED = "imported"


class Kind(StrEnum):
    """What a disagreement is about."""

    BOUNDARY = "boundary"
    LABEL = "label"
    MISSED = "missed"
    UNSURE = "unsure"
    VALUE = "value"


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to mark a disputed range, and who chose it. No spans means "no entity"."""

    spans: tuple[Span, ...]
    by: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Dispute:
    start: int
    end: int
    kind: Kind
    readings: tuple[Reading, ...]  # the most chosen first

    @property
    def spans(self) -> set[Span]:
        return {span for reading in self.readings for span in reading.spans}


@dataclass(frozen=True, slots=True)
class Outcome:
    gold: dict[Span, Basis]
    disputes: list[Dispute]


def settle(
    annotations: Mapping[str, Sequence[Span]],
    *,
    wanted: int = 1,
    imported: Sequence[Span] | None = None,
    rulings: Sequence[Ruling] = (),
) -> Outcome:
    """The gold and the disputes, given each annotator's submitted spans and rulings in order."""
    marks = {name: {span.bare() for span in spans} for name, spans in annotations.items()}
    disputed: set[Span] = set()
    if imported is not None:
        gold = dict.fromkeys(imported, Basis.IMPORTED)
    elif len(marks) < wanted:
        gold = {}
    else:
        unanimous, disputed = _vote(marks.values(), rulings)
        gold = dict.fromkeys(unanimous, Basis.AGREED if len(marks) > 1 else Basis.SINGLE)
    beside = set(gold)
    for ruling in rulings:
        for span in ruling.weighed:
            gold.pop(span, None)
        gold.update(dict.fromkeys(ruling.spans, Basis.BULK if ruling.bulk else Basis.DECIDED))
    if not disputed:
        return Outcome(gold, [])
    open_marks = {name: spans - beside for name, spans in marks.items()}
    return Outcome(gold, _disputes(disputed, open_marks, gold.keys() - beside))


def rule(
    answer: Sequence[Span],
    *,
    instead_of: Collection[Span],
    outcome: Outcome,
    overlap: bool,
    within: Ranged | None = None,
) -> Ruling:
    """The ruling that makes `answer` gold in place of other spans.

    In a flat layer the answer also displaces the gold that it overlaps, and settles the disputes
    that lie wholly inside one of its spans, since no reading of theirs could stand beside it.
    """
    answer = sorted({span.bare() for span in answer})
    reach = hull([*answer, *instead_of, *([within] if within else [])])
    weighed = set(instead_of)
    near = {span for span in outcome.gold if overlaps(span, reach)}
    if not overlap:
        weighed.update(span for span in near if any(overlaps(span, new) for new in answer))
        for dispute in outcome.disputes:
            if any(new.start <= dispute.start and dispute.end <= new.end for new in answer):
                weighed.update(dispute.spans)
    return Ruling(*reach, spans=answer, weighed=sorted(weighed), spared=sorted(near - weighed))


def kind_of(readings: Iterable[Sequence[Span]]) -> Kind:
    marked = [reading for reading in readings if reading]
    if any(span.unknown for reading in marked for span in reading):
        return Kind.UNSURE
    if len({tuple((span.start, span.end) for span in reading) for reading in marked}) > 1:
        return Kind.BOUNDARY
    if len({tuple(span.label for span in reading) for reading in marked}) > 1:
        return Kind.LABEL
    return Kind.VALUE if len(marked) > 1 else Kind.MISSED


def _vote(marks: Collection[set[Span]], rulings: Sequence[Ruling]) -> tuple[set[Span], set[Span]]:
    """The unanimous spans and the disputed ones. Those that a ruling has weighed are neither."""
    votes = Counter(span for spans in marks for span in spans)
    unanimous = {span for span, count in votes.items() if count == len(marks) and not span.unknown}
    if not rulings:
        return unanimous, votes.keys() - unanimous
    ruled = {span for ruling in rulings for span in (*ruling.spans, *ruling.weighed)}
    spared = {span for ruling in rulings for span in ruling.spared}
    # A reading that the adjudicator never saw does not overrule them, however many share it.
    unseen = unanimous - ruled - spared
    late = {span for spans in _touching(unseen, rulings) for span in spans}
    unanimous = unanimous - ruled - late
    return unanimous, votes.keys() - unanimous - ruled


def _disputes(
    disputed: set[Span], marks: Mapping[str, set[Span]], decided: set[Span]
) -> list[Dispute]:
    ranges = [hull(group) for group in clusters(disputed)]
    marked = {name: _touching(spans, ranges) for name, spans in sorted(marks.items())}
    disputes = []
    for at, standing in enumerate(_touching(decided, ranges)):
        choosers: dict[tuple[Span, ...], list[str]] = {tuple(standing): []} if standing else {}
        for name, spans in marked.items():
            choosers.setdefault(tuple(spans[at]), []).append(name)
        readings = sorted(
            (Reading(spans, tuple(names)) for spans, names in choosers.items()),
            key=lambda reading: (-len(reading.by), not reading.spans),
        )
        reach = hull([span for spans in choosers for span in spans])
        disputes.append(Dispute(*reach, kind_of(choosers), tuple(readings)))
    return disputes


def _touching(spans: Iterable[Span], ranges: Sequence[Ranged]) -> list[list[Span]]:
    """For each range, the spans that overlap it, in order. One sweep, however long the text."""
    places = [_Place(each.start, each.end, at) for at, each in enumerate(ranges)]
    found: list[list[Span]] = [[] for _ in ranges]
    mixed: list[Span | _Place] = [*spans, *places]
    for group in clusters(mixed):
        near = sorted(each for each in group if isinstance(each, Span))
        for place in group:
            if isinstance(place, _Place):
                found[place.at] = [span for span in near if overlaps(span, place)]
    return found


@dataclass(frozen=True, slots=True)
class _Place:
    start: int
    end: int
    at: int
