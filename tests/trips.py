"""Gold for a layer's taggers to learn from, and what they then suggest."""

import msgspec

from annotation.domain import records
from annotation.domain.annotating import annotations, queue
from annotation.domain.taggers import evaluation, pretagging, training
from annotation.domain.taggers.options import TrainingOptions
from tests.datasets import finished
from tests.tagging.taggers.notes import PEOPLE, PLACES, note


def gold(marked, **fields):
    """A native record, written with its spans in place: [Oslo|LOC]."""
    record = note(marked)
    return {"text": record.text, "spans": msgspec.to_builtins(record.spans), **fields}


def trips(count, start=0, **fields):
    """Finished documents of two spans each, with the ids trip-0, trip-1 and so on."""
    return [
        gold(
            f"[{PEOPLE[at % 4]}|PER] flew to [{PLACES[at % 3]}|LOC] today.",
            id=f"trip-{at}",
            **fields,
        )
        for at in range(start, start + count)
    ]


def train(layer, tagger="hmm", **options):
    return finished(
        training.new_job(layer=layer, chosen=TrainingOptions(tagger=tagger, **options))
    ).result


def pretag(layer, tagger=None):
    return finished(pretagging.new_job(layer=layer, tagger=tagger)).result


def evaluate(layer, **options):
    chosen = evaluation.EvaluationOptions(**options)
    return finished(evaluation.new_job(layer=layer, chosen=chosen)).result


def suggested(layer):
    """Each text that has suggestions, with their quotes and labels."""
    found = records.stream(layer, parts=records.Part.SUGGESTIONS)
    return {
        record.text: [(record.text[s.start : s.end], s.label) for s in record.suggestions]
        for _, record in found
        if record.suggestions is not None
    }


def served(layer, user):
    return annotations.view(queue.next_annotation(layer=layer, user=user))
