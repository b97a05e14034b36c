"""Keeping gold spans, conflicts and tasks' states equal to what `tagging.gold.settle` gives.

Whatever changes an annotation, a decision or a task's wishes ends by calling `refresh`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.domain.adjudicating import conflicts, evidence
from annotation.domain.adjudicating.evidence import Evidence
from annotation.models import GoldSpan, Layer, Task, bulk, prepared
from annotation.models.gold import PHRASE_LENGTH
from annotation.models.packing import details_of, to_json
from tagging.gold import Basis, Outcome
from tagging.spans import Span


@transaction.atomic(savepoint=False)
def refresh(layer: Layer, task_ids: Collection[int]) -> None:
    """Work the tasks' gold out afresh, and write what has changed."""
    store(layer, evidence.locked(layer, task_ids))


def store(layer: Layer, tasks: Mapping[int, Evidence]) -> None:
    """The second half of `refresh`, for a caller that holds the tasks' present evidence."""
    outcomes = {pk: each.outcome() for pk, each in tasks.items()}
    texts = {pk: each.text for pk, each in tasks.items()}
    _store_gold(layer, texts, outcomes)
    conflicts.store(layer, texts, {pk: each.disputes for pk, each in outcomes.items()})
    bulk.update(Task, {pk: _counters(tasks[pk], outcomes[pk]) for pk in tasks})


def of_tasks(layer: Layer, task_ids: Collection[int], *only: Q) -> dict[int, dict[Span, Basis]]:
    """Each task's gold so far, in order, with how each span came to be."""
    found: dict[int, dict[Span, Basis]] = defaultdict(dict)
    for _, task_id, span, basis, _ in _stored(layer, task_ids, *only):
        found[task_id][span] = Basis(basis)
    return defaultdict(dict, {pk: dict(sorted(gold.items())) for pk, gold in found.items()})


def _rows(task_ids: Collection[int]) -> QuerySet[GoldSpan, Any]:
    return GoldSpan.objects.filter(task_id__in=task_ids).values_list(
        "id", "task_id", "start", "end", "label_id", "details", "basis"
    )


_all_rows = prepared.select(_rows)


def _stored(
    layer: Layer, task_ids: Collection[int], *only: Q
) -> Iterator[tuple[int, int, Span, str, int | None]]:
    rows = _rows(task_ids).filter(*only) if only else _all_rows(task_ids)
    span = layer.label_set.span
    for pk, task_id, start, end, label, details, basis in rows:
        more = msgspec.json.decode(details) if details else None
        yield pk, task_id, span(start, end, label, more), basis, label


def _store_gold(layer: Layer, texts: Mapping[int, str], outcomes: Mapping[int, Outcome]) -> None:
    labels = layer.label_set
    missing = {pk: dict(outcome.gold) for pk, outcome in outcomes.items()}
    outdated = []
    for pk, task_id, span, basis, label in _stored(layer, outcomes):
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
            "phrase": texts[task_id][span.start : span.end][:PHRASE_LENGTH],
            "basis": basis.value,
        }
        for task_id, gold in missing.items()
        for span, basis in gold.items()
    ]
    bulk.insert(GoldSpan, rows)


def _counters(task: Evidence, outcome: Outcome) -> dict[str, object]:
    lacking = 0 if task.imported is not None else max(0, task.wanted - len(task.annotations))
    if lacking:
        state = Task.State.OPEN
    elif outcome.disputes:
        state = Task.State.DISPUTED
    else:
        state = Task.State.REVIEW if task.review else Task.State.DONE
    return {
        "state": state.value,
        "places": max(0, lacking - task.leases),
        "submitted": len(task.annotations),
        "open_conflicts": len(outcome.disputes),
    }
