"""Proposals: the best guess at each open conflict."""

from collections.abc import Mapping

from annotation.models import Conflict, Layer
from tagging.gold import settle
from tagging.records import Record
from tagging.spans import Span


def best_guesses(layer: Layer, records: Mapping[int, Record]) -> dict[int, list[Span]]:
    """For each task that anyone has annotated: gold where it is settled, proposals elsewhere."""
    waiting = Conflict.objects.filter(task_id__in=records, open=True)
    proposed = {
        (task_id, start, end): layer.label_set.unpack(spans)
        for task_id, start, end, spans in waiting.values_list("task_id", "start", "end", "proposal")
    }
    guesses = {}
    for task_id, record in records.items():
        if record.spans is not None:
            guesses[task_id] = record.spans
        elif work := {each.annotator: each.spans for each in record.submitted()}:
            outcome = settle(work, rulings=record.decisions)
            spans = set(outcome.gold)
            for dispute in outcome.disputes:
                spans -= dispute.spans
                place = (task_id, dispute.start, dispute.end)
                spans.update(proposed.get(place, dispute.readings[0].spans))
            guesses[task_id] = sorted(spans)
    return guesses
