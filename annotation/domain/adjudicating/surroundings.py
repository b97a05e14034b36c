"""What lies around some places of some tasks, read without the rest of a long document's spans."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import msgspec
from django.db.models import Q

from annotation.domain import records
from annotation.domain.adjudicating import gold
from annotation.domain.text import segments
from annotation.models import Annotation, Document, Layer
from tagging.spans import Offsets, Range, Ranged, Span, hull, lies_in, overlaps
from tagging.text.segmentation import Segments

AROUND = 150  # characters of context on either side, widened to whole tokens and spans
GOLD_AROUND = 10 * AROUND


class Context(msgspec.Struct):
    """A part of a document, which begins at `offset`. All offsets count in the whole document."""

    offset: int
    text: str
    goes_on: bool
    sentence: Offsets
    tokens: list[Offsets]
    gold: list[Span]


class Remarks(NamedTuple):
    annotator: str
    note: str
    commented: list[Span]


@dataclass(frozen=True)
class Surroundings:
    document: Document
    segments: Segments
    gold: Iterable[Span]
    suggestions: Sequence[Span]
    remarks: Sequence[Remarks]

    def context(self, place: Ranged, *, without: Collection[Span]) -> Context:
        text, tokens = self.document.text, self.segments.tokens
        beside = [span for span in self.gold if span not in without]
        window = hull([place, *_at(tokens, _widened(place, AROUND))])
        window = hull([window, *(span for span in beside if overlaps(span, window))])
        sentence = hull([place, *_at(self.segments.sentences, place)])
        return Context(
            offset=window.start,
            text=text[window.start : window.end],
            goes_on=window.end < len(text.rstrip()),
            sentence=(max(sentence.start, window.start), min(sentence.end, window.end)),
            tokens=[each for each in _at(tokens, window) if lies_in(each, window)],
            gold=[span for span in beside if lies_in(span, window)],
        )


def of(layer: Layer, places: Sequence[tuple[int, Ranged]]) -> dict[int, Surroundings]:
    """By task, given each place with its task's id."""
    tasks = layer.tasks.select_related("document", "tokenization").in_bulk({pk for pk, _ in places})
    segmented = segments.of_tasks(tasks.values())
    settled = gold.near(layer, [(pk, _widened(place, GOLD_AROUND)) for pk, place in places])
    suggested, remarks = records.suggestions_for(layer, tasks), remarks_on(layer, tasks)
    return {
        pk: Surroundings(
            task.document,
            segmented[task.document_id],
            settled[pk],
            suggested.get(pk, []),
            remarks[pk],
        )
        for pk, task in tasks.items()
    }


def remarks_on(layer: Layer, task_ids: Collection[int]) -> dict[int, list[Remarks]]:
    """What annotators have written in their submitted work."""
    mark = '"comment":'
    work = Annotation.objects.counted().filter(
        ~Q(note="") | Q(spans__contains=mark), task__in=task_ids
    )
    found = defaultdict(list)
    for pk, name, note, packed in work.order_by("id").values_list(
        "task_id", "annotator__username", "note", "spans"
    ):
        spans = layer.label_set.unpack(packed) if mark in packed else []
        found[pk].append(Remarks(name, note, [span for span in spans if span.comment]))
    return found


def _widened(place: Ranged, by: int) -> Range:
    return Range(place.start - by, place.end + by)


def _at(ordered: Sequence[Offsets], place: Ranged) -> list[Range]:
    """The tokens or sentences that overlap the place."""
    first = bisect_right(ordered, place.start, key=itemgetter(1))
    after = bisect_left(ordered, place.end, first, key=itemgetter(0))
    return [Range(*each) for each in ordered[first:after]]
