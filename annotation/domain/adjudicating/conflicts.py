"""Conflicts: the stored form of the disputes that `tagging.gold.settle` finds."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet

from annotation.domain.adjudicating.evidence import Evidence
from annotation.models import Conflict, Layer, bulk, prepared
from annotation.models.gold import PHRASE_LENGTH
from annotation.models.packing import LabelSet, to_json
from tagging.gold import Dispute, Reading
from tagging.overlap_index import OverlapIndex
from tagging.spans import Span, hull


class _Row(NamedTuple):
    id: int
    start: int
    end: int
    open: bool
    readings: str


@prepared.select
def _stored(task_ids: Collection[int]) -> QuerySet[Conflict, Any]:
    rows = Conflict.objects.filter(task_id__in=task_ids).order_by("id")
    return rows.values_list("task_id", *_Row._fields)


def readings_of(conflict: Conflict, labels: LabelSet) -> list[Reading]:
    """The conflict's readings, each with the ids of the annotators who chose it."""
    stored = msgspec.json.decode(conflict.readings)
    return [Reading(tuple(labels.spans(spans)), tuple(by)) for spans, by in stored]


def spans_of(conflict: Conflict, labels: LabelSet) -> set[Span]:
    """Every span of every reading."""
    return {span for reading in readings_of(conflict, labels) for span in reading.spans}


def store(layer: Layer, tasks: Mapping[int, Evidence]) -> dict[int, int]:
    """Make the open conflicts those that the evidence gives, and count each task's.

    A dispute takes over the row that lay in its place, so a conflict keeps its id as it grows,
    shrinks or reopens. Rows are closed, never deleted: a repeated decision still finds its own.
    """
    rows = defaultdict(list)
    waiting = {pk: len(task.outcome().disputes) for pk, task in tasks.items()}
    for task_id, pk, start, end, is_open, readings in _stored(tasks):
        if tasks[task_id].covers(start, end):
            rows[task_id].append(_Row(pk, start, end, is_open, readings))
        else:
            waiting[task_id] += is_open

    new, changed, switched = [], {}, {}
    for task_id, task in tasks.items():
        found = task.outcome().disputes
        places = _places(found, rows[task_id])
        for at, dispute in enumerate(found):
            row, readings = places.get(at), _pack_readings(layer.label_set, dispute)
            if row and row.readings == readings:
                if not row.open:  # it comes back as it was, with the proposal that it had
                    switched[row.id] = {"open": True}
                continue
            columns = _columns(layer.label_set, task.text, dispute) | {"readings": readings}
            if row:
                changed[row.id] = columns
            else:
                new.append({"task_id": task_id, "layer_id": layer.id, **columns})
        for row in set(rows[task_id]).difference(places.values()):
            if row.open:
                switched[row.id] = {"open": False}
    bulk.insert(Conflict, new)
    bulk.update(Conflict, changed)
    bulk.update(Conflict, switched)
    return waiting


def signature(phrase: str, at: int, readings: Sequence[Sequence[Sequence[Any]]]) -> str:
    """Equal for the same phrase with the same packed readings, wherever it stands."""
    shapes = sorted(
        to_json([(start - at, end - at, *rest) for start, end, *rest in rows]) for rows in readings
    )
    return hashlib.blake2b(to_json((phrase, shapes)).encode(), digest_size=8).hexdigest()


def _places(disputes: Sequence[Dispute], rows: Sequence[_Row]) -> dict[int, _Row]:
    """The row that each dispute takes: open before closed, and in its very place before nearby."""
    if not rows:
        return {}
    index = OverlapIndex(rows)
    pairs = sorted(
        (not row.open, (row.start, row.end) != (dispute.start, dispute.end), at, row)
        for at, dispute in enumerate(disputes)
        # A decided span may stretch a dispute over its neighbour's row, which it must not take.
        for row in index.at(hull([s for each in dispute.readings if each.by for s in each.spans]))
    )
    places: dict[int, _Row] = {}
    taken = set()
    for *_, at, row in pairs:
        if at not in places and row.id not in taken:
            places[at] = row
            taken.add(row.id)
    return places


def _pack_readings(labels: LabelSet, dispute: Dispute) -> str:
    return to_json([(labels.rows(reading.spans), reading.by) for reading in dispute.readings])


def _columns(labels: LabelSet, text: str, dispute: Dispute) -> dict[str, object]:
    """Until a worker has learned better, the proposal is the reading that most people chose."""
    phrase = text[dispute.start : dispute.end]
    first = dispute.readings[0]
    share = len(first.by) / sum(len(reading.by) for reading in dispute.readings)
    readings = [labels.rows(reading.spans) for reading in dispute.readings]
    ids = {labels.id_of(span.label) or 0 for span in dispute.spans}
    return {
        "open": True,
        "start": dispute.start,
        "end": dispute.end,
        "kind": dispute.kind.value,
        "phrase": phrase[:PHRASE_LENGTH],
        "signature": signature(phrase, dispute.start, readings),
        "proposal": labels.pack(first.spans),
        "confidence": share,
        "priority": share,
        "labels": f" {' '.join(map(str, sorted(ids)))} ",
    }
