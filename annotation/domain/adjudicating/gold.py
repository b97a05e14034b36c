"""Keeping gold spans, conflicts and tasks' states equal to what `tagging.gold.settle` gives.

Whatever changes an annotation, a decision or a task's wishes ends by calling `refresh`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import lt
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from msgspec.json import decode

from annotation.domain.adjudicating import conflicts, evidence
from annotation.domain.adjudicating.evidence import Evidence
from annotation.models import GoldSpan, Layer, Task, bulk, prepared
from annotation.models.gold import PHRASE_LENGTH
from annotation.models.packing import details_of, to_json
from tagging.gold import Basis
from tagging.spans import Ranged, Span, hull


@transaction.atomic(savepoint=False)
def refresh(
    layer: Layer, task_ids: Collection[int], changed: Mapping[int, Sequence[Ranged]] = {}
) -> None:
    """Work the tasks' gold out afresh, and write what differs.

    A caller that knows every place at which a task has `changed` spares the rest of it.
    """
    known = evidence.locked(layer, task_ids)
    store(layer, {pk: task.around(changed.get(pk, ())) for pk, task in known.items()})


def store(layer: Layer, tasks: Mapping[int, Evidence]) -> None:
    """The second half of `refresh`, for a caller that holds the tasks' present evidence."""
    waiting = store_outcomes(layer, tasks)
    bulk.update(Task, {pk: counters(task, waiting[pk]) for pk, task in tasks.items()})


def store_outcomes(layer: Layer, tasks: Mapping[int, Evidence]) -> Mapping[int, int]:
    """Enough for new tasks, which are made with their `counters`. Counts their open conflicts."""
    _store_gold(layer, tasks)
    return conflicts.store(layer, tasks)


def of_tasks(layer: Layer, task_ids: Collection[int]) -> dict[int, dict[Span, Basis]]:
    """Each task's gold so far, in order, with how each span came to be."""
    return _by_task(layer, _whole(task_ids))


def near(layer: Layer, places: Iterable[tuple[int, Ranged]]) -> dict[int, dict[Span, Basis]]:
    """As `of_tasks`, but of a long task little more than what overlaps its places."""
    task_ids, further = set(), Q()
    for pk, place in places:
        task_ids.add(pk)
        if place.end > evidence.SHORT:
            further |= Q(task_id=pk, start__lt=place.end, end__gt=place.start)
    rows = _between(task_ids, 0, evidence.SHORT)
    if further:
        rows += _rows(task_ids).filter(further, start__gte=evidence.SHORT)
    return _by_task(layer, rows)


def _rows(task_ids: Collection[int]) -> QuerySet[GoldSpan, Any]:
    return GoldSpan.objects.filter(task_id__in=task_ids).values_list(
        "id", "task_id", "start", "end", "label_id", "details", "basis"
    )


_whole = prepared.select(_rows)


@prepared.select
def _between(task_ids: Collection[int], start: int, end: int) -> QuerySet[GoldSpan, Any]:
    return _rows(task_ids).filter(start__lt=end, end__gt=start)


def _by_task(layer: Layer, rows: Iterable[Any]) -> dict[int, dict[Span, Basis]]:
    found: dict[int, dict[Span, Basis]] = defaultdict(dict)
    span, bases = layer.label_set.span, {each.value: each for each in Basis}
    for _, task_id, start, end, label, details, basis in rows:
        found[task_id][span(start, end, label, details and decode(details))] = bases[basis]
    for pk, gold in found.items():
        starts = [each.start for each in gold]
        if not all(map(lt, starts, starts[1:])):  # most are in order already
            found[pk] = {each: gold[each] for each in sorted(gold)}
    return found


def _store_gold(layer: Layer, tasks: Mapping[int, Evidence]) -> None:
    labels = layer.label_set
    missing = {pk: dict(task.outcome().gold) for pk, task in tasks.items()}
    parts = [task.within for task in tasks.values() if task.within]
    stored = _between(tasks, *hull(parts)) if 0 < len(parts) == len(tasks) else _whole(tasks)
    outdated = []
    for pk, task_id, start, end, label, details, basis in stored:
        if not tasks[task_id].covers(start, end):
            continue
        span = labels.span(start, end, label, details and decode(details))
        if missing[task_id].get(span) == basis and label == labels.id_of(span.label):
            del missing[task_id][span]
        else:
            outdated.append(pk)
    bulk.delete(GoldSpan, outdated)
    rows = [
        {
            "task_id": task_id,
            "start": span.start,
            "end": span.end,
            "label_id": labels.id_of(span.label),
            "unknown": span.unknown,
            "details": to_json(details) if (details := details_of(span)) else "",
            "phrase": tasks[task_id].text[span.start : span.end][:PHRASE_LENGTH],
            "basis": basis.value,
        }
        for task_id, gold in missing.items()
        for span, basis in gold.items()
    ]
    bulk.insert(GoldSpan, rows)


def counters(task: Evidence, open_conflicts: int) -> dict[str, object]:
    lacking = 0 if task.imported is not None else max(0, task.wanted - len(task.annotations))
    if lacking:
        state = Task.State.OPEN
    elif open_conflicts:
        state = Task.State.DISPUTED
    else:
        state = Task.State.REVIEW if task.review else Task.State.DONE
    return {
        "state": state.value,
        "places": max(0, lacking - task.leases),
        "submitted": len(task.annotations),
        "open_conflicts": open_conflicts,
    }
