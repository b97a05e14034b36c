"""A page of the documents that pass some filters, each with the part of its text that matters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from django.db.models import Min, QuerySet
from django.db.models.functions import Substr

from annotation.domain.adjudicating import gold
from annotation.domain.browsing import scanning
from annotation.domain.browsing.filters import Filters, gold_for
from annotation.domain.browsing.phrases import Phrase
from annotation.models import Annotation, Layer, Task, prepared
from tagging.spans import Range, Span

EXCERPT_LENGTH = 260
LEAD = 70  # characters before the match


class Found(msgspec.Struct):
    ids: list[int]  # of the page's tasks
    after: int | None  # where the next page begins, unless there is certainly none
    count: int  # of all that pass, from the page's beginning to as far as was read
    reached: int  # the last document that was read
    share: float  # of the layer that lies behind it


class DocumentRow(msgspec.Struct):
    task: int
    id: str  # that it was imported with
    state: str
    split: str
    group: str
    batch: str
    flagged: bool
    conflicts: int
    annotators: list[str]
    excerpt: str
    start: int  # of the excerpt. All offsets count from the start of the document
    more: bool  # the text goes on after the excerpt
    hit: tuple[int, int] | None  # the first match
    spans: list[Span]  # the gold that reaches into the excerpt


def find(layer: Layer, filters: Filters, *, after: int = 0, size: int) -> Found:
    """Read for a moment. A page of size 0 only counts, and its `after` is where counting ended."""
    deadline = scanning.Deadline()
    page: list[tuple[int, int]] = []  # each task's id, and its document's
    count = 0
    for stretch in scanning.stretches(layer, filters, after):
        passed = stretch.tasks.values_list("id", "document_id")
        if len(page) < size:
            # A search is read whole, since counting it afterwards would read each text again.
            page += (passed if filters == Filters() else list(passed))[: size - len(page)]
        count += passed.count()
        if deadline.passed:
            break
    onward = stretch.reached if stretch.share < 1 else None
    if page and count > len(page):
        _, onward = page[-1]
    return Found([pk for pk, _ in page], onward, count, stretch.reached, stretch.share)


def rows(layer: Layer, filters: Filters, task_ids: Sequence[int]) -> list[DocumentRow]:
    searched = filters.q or filters.about_spans
    tasks = _listed(task_ids, None if searched else EXCERPT_LENGTH + 1)
    first_spans, annotators = _first_spans(layer, filters, task_ids), _annotators(task_ids)
    pattern = Phrase(sought).pattern if (sought := filters.q or filters.span) else None
    found = []
    for pk, text, name, state, split, group, batch, flagged, conflicts in tasks:
        first = first_spans.get(pk, 0)
        match = pattern.search(text, 0 if filters.q else first) if pattern else None
        start, end = _excerpt(text, Range(*match.span()) if match else Range(first, first))
        found.append(
            DocumentRow(
                task=pk,
                id=name,
                state=state,
                split=split,
                group=group,
                batch=batch,
                flagged=flagged,
                conflicts=conflicts,
                annotators=annotators[pk],
                excerpt=text[start:end],
                start=start,
                more=end < len(text),
                hit=match.span() if match else None,
                spans=[],
            )
        )
    _add_gold(layer, found)
    return found


@prepared.select
def _listed(task_ids: Sequence[int], length: int | None) -> QuerySet[Task, Any]:
    """The tasks, each with so much of its text."""
    return (
        Task.objects.filter(id__in=task_ids)
        .order_by("document_id")
        .values_list(
            *("id", Substr("document__text", 1, length), "document__external_id", "state"),
            *("document__split", "document__group", "batch__name", "flagged", "open_conflicts"),
        )
    )


def _excerpt(text: str, place: Range) -> Range:
    """Whole words from the text's beginning if the place is near it, or else from just before."""
    start = min(place.start - LEAD, len(text) - EXCERPT_LENGTH)
    if start > 0 and place.end > EXCERPT_LENGTH - LEAD:
        start = text.find(" ", start, place.start) + 1 or start
    else:
        start = 0
    end = max(start + EXCERPT_LENGTH, place.end)
    if end < len(text) and (space := text.rfind(" ", max(place.end, end - LEAD), end)) > 0:
        end = space
    return Range(start, end)


def _first_spans(layer: Layer, filters: Filters, task_ids: Sequence[int]) -> dict[int, int]:
    if not filters.about_spans:
        return {}
    spans = gold_for(layer, filters).filter(task_id__in=task_ids)
    return dict(spans.values_list("task_id").annotate(Min("start")))


def _annotators(task_ids: Sequence[int]) -> dict[int, list[str]]:
    names = defaultdict(list)
    for pk, name in _work(task_ids):
        names[pk].append(name)
    return names


@prepared.select
def _work(task_ids: Sequence[int]) -> QuerySet[Annotation, Any]:
    work = Annotation.objects.counted().filter(task_id__in=task_ids)
    return work.order_by("id").values_list("task_id", "annotator__username")


def _add_gold(layer: Layer, found: Sequence[DocumentRow]) -> None:
    """A long document may have thousands of spans, so only the excerpts' own are read."""
    shown = {row.task: Range(row.start, row.start + len(row.excerpt)) for row in found}
    settled = gold.near(layer, shown.items())
    for row in found:
        start, end = shown[row.task]
        row.spans = [span for span in settled[row.task] if span.start < end and start < span.end]
