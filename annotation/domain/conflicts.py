"""Conflicts: the stored form of the disputes that `tagging.gold.settle` finds."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from annotation.models import Conflict, Layer, bulk
from annotation.models.gold import PHRASE_LENGTH
from annotation.models.packing import LabelSet, to_json
from tagging.gold import Dispute, Reading
from tagging.spans import Range, overlaps


def readings_of(conflict: Conflict, labels: LabelSet) -> list[Reading]:
    """The conflict's readings, each with the ids of the annotators who chose it."""
    stored = msgspec.json.decode(conflict.readings)
    return [Reading(tuple(labels.spans(spans)), tuple(by)) for spans, by in stored]


def store(
    layer: Layer, texts: Mapping[int, str], disputes: Mapping[int, Sequence[Dispute]]
) -> None:
    """Make the tasks' open conflicts these disputes.

    A dispute takes over the row that lay in its place, so a conflict keeps its id as it grows,
    shrinks or reopens. Rows are closed, never deleted: a repeated decision still finds its own.
    """
    rows: dict[int, dict[Range, list[tuple[int, bool, str]]]] = defaultdict(dict)
    stored = Conflict.objects.filter(task_id__in=disputes).order_by("open", "id")
    for pk, task_id, start, end, is_open, readings in stored.values_list(
        "id", "task_id", "start", "end", "open", "readings"
    ):
        rows[task_id].setdefault(Range(start, end), []).append((pk, is_open, readings))

    new, changed, closed = [], {}, {}
    for task_id, found in disputes.items():
        free = rows[task_id]
        in_place = [_take(free, Range(dispute.start, dispute.end)) for dispute in found]
        for dispute, row in zip(found, in_place, strict=True):
            row = row or _take(free, _nearest(free, dispute))
            readings = _pack_readings(layer.label_set, dispute)
            if row and row[1:] == (True, readings):
                continue
            columns = _columns(layer.label_set, texts[task_id], dispute) | {"readings": readings}
            if row:
                changed[row[0]] = columns
            else:
                new.append({"task_id": task_id, "layer_id": layer.id, **columns})
        for left in free.values():
            closed.update({pk: {"open": False} for pk, is_open, _ in left if is_open})
    bulk.insert(Conflict, new)
    bulk.update(Conflict, changed)
    bulk.update(Conflict, closed)


def _take(
    free: dict[Range, list[tuple[int, bool, str]]], place: Range | None
) -> tuple[int, bool, str] | None:
    return free[place].pop() if place and free.get(place) else None


def _nearest(free: Mapping[Range, Sequence[Any]], dispute: Dispute) -> Range | None:
    """Where a row overlaps the dispute: an open one, if there is one."""
    near = [place for place, left in free.items() if left and overlaps(place, dispute)]
    return max(near, key=lambda place: free[place][-1][1], default=None)


def _pack_readings(labels: LabelSet, dispute: Dispute) -> str:
    return to_json([(labels.rows(reading.spans), reading.by) for reading in dispute.readings])


def _columns(labels: LabelSet, text: str, dispute: Dispute) -> dict[str, object]:
    """Until a worker has learned better, the proposal is the reading that most people chose."""
    phrase = text[dispute.start : dispute.end]
    first = dispute.readings[0]
    share = len(first.by) / sum(len(reading.by) for reading in dispute.readings)
    shapes = sorted(
        to_json([(start - dispute.start, end - dispute.start, *rest) for start, end, *rest in rows])
        for rows in (labels.rows(reading.spans) for reading in dispute.readings)
    )
    return {
        "open": True,
        "start": dispute.start,
        "end": dispute.end,
        "kind": dispute.kind.value,
        "phrase": phrase[:PHRASE_LENGTH],
        "signature": hashlib.blake2b(to_json((phrase, shapes)).encode(), digest_size=8).hexdigest(),
        "proposal": labels.pack(first.spans),
        "confidence": share,
        "priority": share,
    }
