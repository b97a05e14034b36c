"""A record as sites: ranges in which no annotator's spans overlap their own.

A dispute is one site, or in a nested layer one for each depth. So is a unanimous span, which asks
nothing but shows how often each annotator is right.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from operator import attrgetter

from tagging.gold import Dispute, settle
from tagging.records import Record
from tagging.spans import Span, clusters, hull, overlaps


class Role(IntEnum):
    AGREED = 0
    OPEN = 1
    DECIDED = 2  # a person gave the answer
    CLOSED = 3  # settled in a way that teaches nothing, such as in bulk


@dataclass(frozen=True, slots=True)
class Site:
    role: Role
    start: int
    end: int
    marks: Mapping[str, Sequence[Span]]  # by annotator, in reading order
    answer: Sequence[Span] = ()


@dataclass(frozen=True, slots=True)
class Question:
    """An open dispute. One that an earlier decision made gold in has no sites."""

    start: int
    end: int
    sites: int  # how many of its document's open sites, which are in the same order
    standing: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Document:
    record: Record
    annotators: list[str]
    sites: list[Site]
    questions: list[Question]


def survey(record: Record) -> Document:
    imported = None if record.derived else record.spans
    works = record.submitted()
    if imported is not None:  # a hidden check shows how its annotator works, like any other
        works = [work for work in record.annotations if work.state == "submitted"]
    marks = {work.annotator: work.spans for work in works}
    before = now = settle(marks, wanted=record.wanted if imported is None else 1)
    if record.decisions or imported is not None:
        now = settle(marks, wanted=record.wanted, imported=imported, rulings=record.decisions)

    sites = [Site(Role.AGREED, s.start, s.end, dict.fromkeys(marks, (s,))) for s in before.gold]
    questions = []
    for dispute in now.disputes:
        standing = sorted(dispute.spans & now.gold.keys()) if record.decisions else []
        own = [] if standing else _sites(Role.OPEN, dispute)
        sites += own
        questions.append(Question(dispute.start, dispute.end, len(own), tuple(standing)))
    if now is not before:
        # The last ruling to weigh a span supersedes the earlier ones.
        taught = {s: not each.bulk for each in record.decisions for s in each.weighed + each.spans}
        still_open = {span for dispute in now.disputes for span in dispute.spans}
        settled = (dispute for dispute in before.disputes if still_open.isdisjoint(dispute.spans))
        given = {span.bare() for span in now.gold} - before.gold.keys()
        for dispute, answer in _answers(settled, given):
            marked = dispute.spans
            teaches = (
                all(taught.get(span, imported is not None) for span in (*marked, *answer))
                and not any(span.unknown for span in answer)
                and not any(span.label in record.unasked for span in marked)
            )
            sites += _sites(Role.DECIDED if teaches else Role.CLOSED, dispute, answer)
    return Document(record, sorted(marks), sites, questions)


def joined(spans: Iterable[Span], sites: Sequence[Site]) -> tuple[Span, ...]:
    """One reading, from the spans proposed at a dispute's depths.

    Spans of one label that overlap, and that nobody marked together, are two drawings of one
    thing. The one that more people marked stays.
    """
    if len(sites) < 2:
        return tuple(sorted(spans))
    key = attrgetter("start", "end", "label")
    markers: dict[object, set[str]] = defaultdict(set)
    for site in sites:
        for name, marks in site.marks.items():
            for mark in marks:
                markers[key(mark)].add(name)
    kept: dict[str | None, list[Span]] = defaultdict(list)
    for span in sorted(set(spans), key=lambda each: (-len(markers[key(each)]), each)):
        rivals = (other for other in kept[span.label] if overlaps(span, other))
        if all(markers[key(span)] & markers[key(other)] for other in rivals):
            kept[span.label].append(span)
    return tuple(sorted(span for alike in kept.values() for span in alike))


def _answers(
    disputes: Iterable[Dispute], gold: Iterable[Span]
) -> Iterator[tuple[Dispute, list[Span]]]:
    mixed: list[Dispute | Span] = [*disputes, *gold]
    for group in clusters(mixed):
        spans = [each for each in group if isinstance(each, Span)]
        for dispute in group:
            if isinstance(dispute, Dispute):
                yield dispute, [span for span in spans if overlaps(span, dispute)]


def _sites(role: Role, dispute: Dispute, answer: Sequence[Span] = ()) -> list[Site]:
    readings = dispute.readings
    if all(
        len(each.spans) < 2 or len(clusters(each.spans)) == len(each.spans) for each in readings
    ):
        marks = {name: reading.spans for reading in readings for name in reading.by}
        return [Site(role, dispute.start, dispute.end, marks, answer)]
    sites = []
    for depth in _depths(dispute):
        spans = [span for spans in depth.values() for span in spans]
        ranges = {(span.start, span.end) for span in spans}
        elsewhere = dispute.spans.difference(spans)
        own = [s for s in answer if (s.start, s.end) in ranges and s not in elsewhere]
        sites.append(Site(role, *hull(spans), depth, own if len(clusters(own)) == len(own) else ()))
    return sites


def _depths(dispute: Dispute) -> list[dict[str, list[Span]]]:
    """Each span goes to the first depth where it overlaps no other span of those who marked it."""
    markers: dict[Span, list[str]] = defaultdict(list)
    for reading in dispute.readings:
        for span in reading.spans:
            markers[span] += reading.by
    depths: list[dict[str, list[Span]]] = []
    for span, names in sorted(markers.items(), key=lambda item: item[0]):
        for depth in depths:
            if all(name not in depth or depth[name][-1].end <= span.start for name in names):
                break
        else:
            depths.append(depth := {})
        for name in names:
            depth.setdefault(name, []).append(span)
    return depths
