"""Gold as one pure function of a task's annotations, imported gold and decisions.

A decision outranks an import, which outranks unanimity. Whatever annotators marked that none of
the three accounts for is in dispute.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagging.overlap_index import OverlapIndex
from tagging.records import Ruling
from tagging.spans import Ranged, Span, clusters, hull, lies_in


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


@dataclass(frozen=True, slots=True)
class Change:
    """What an adjudicator wants: the `new` spans as gold, in place of the `old` ones."""

    old: Collection[Span]
    new: Collection[Span]
    within: Ranged | None = None  # the dispute that it answers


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
    answer: Sequence[Span], *, instead_of: Collection[Span], outcome: Outcome, overlap: bool
) -> Ruling:
    """The ruling that makes `answer` gold in place of other spans."""
    return rule_all([Change(instead_of, answer)], outcome, overlap=overlap)[0]


def rule_all(changes: Sequence[Change], outcome: Outcome, *, overlap: bool) -> list[Ruling]:
    """A ruling for each change, as if they were made in turn.

    In a flat layer an answer also displaces the gold that it overlaps, and settles the disputes
    that lie wholly inside one of its spans, since no reading of theirs could stand beside it.
    """
    answers = [sorted({span.bare() for span in change.new}) for change in changes]
    standing = set(outcome.gold)
    possible = OverlapIndex(standing.union(*answers))
    disputes = OverlapIndex(outcome.disputes)
    rulings = []
    for change, answer in zip(changes, answers, strict=True):
        reach = hull([*answer, *change.old, *([change.within] if change.within else [])])
        weighed = set(change.old)
        for new in () if overlap else answer:
            weighed.update(standing.intersection(possible.at(new)))
            for dispute in disputes.at(new):
                if lies_in(dispute, new):
                    weighed.update(dispute.spans)
        spared = standing.intersection(possible.at(reach)) - weighed
        rulings.append(Ruling(*reach, answer, sorted(weighed), sorted(spared)))
        standing -= weighed
        standing.update(answer)
    return rulings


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
    decided = OverlapIndex(rulings)
    late = {span for span in unanimous - ruled - spared if decided.at(span)}
    unanimous = unanimous - ruled - late
    return unanimous, votes.keys() - unanimous - ruled


def _disputes(
    disputed: set[Span], marks: Mapping[str, set[Span]], decided: set[Span]
) -> list[Dispute]:
    # Annotators' order breaks a tie. Where they go by their ids, 9 comes before 10.
    names = sorted(marks, key=lambda name: name.zfill(20) if name.isdecimal() else name)
    marked = {name: OverlapIndex(marks[name]) for name in names}
    settled = OverlapIndex(decided)
    disputes = []
    for place in map(hull, clusters(disputed)):
        standing = tuple(sorted(settled.at(place)))
        choosers: dict[tuple[Span, ...], list[str]] = {standing: []} if standing else {}
        for name, spans in marked.items():
            choosers.setdefault(tuple(sorted(spans.at(place))), []).append(name)
        readings = sorted(
            (Reading(spans, tuple(by)) for spans, by in choosers.items()),
            key=lambda reading: (-len(reading.by), not reading.spans),
        )
        reach = hull([span for spans in choosers for span in spans])
        disputes.append(Dispute(*reach, kind_of(choosers), tuple(readings)))
    return disputes
