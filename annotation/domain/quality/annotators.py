"""Each annotator's scores against the gold, typical errors and pace, kept fresh by a routine."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain import records
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.records import Part
from annotation.models import Annotation, Job, Layer, Task, User

OPENING = 140  # characters of a document that a list shows


class WorkQuery(msgspec.Struct, kw_only=True):
    annotator: str
    kind: Literal["skipped", "timed"] = "timed"
    layer: str | None = None


class Worked(msgspec.Struct):
    task: int
    document: str
    opening: str
    note: str  # why it was skipped, or a flag
    seconds: float
    tokens: int
    tokens_per_minute: float | None


@jobs.job("Scoring the annotators")
def measure(job: Job, progress: jobs.Progress) -> jobs.Result:
    from tagging.metrics.annotators import annotators

    layer = jobs.layer_of(job)
    worked = layer.tasks.filter(Exists(Annotation.objects.filter(task=OuterRef("id"))))
    stream = records.stream(layer, worked, Part.TOKENS | Part.WORK, progress)
    reports = annotators(record for _, record in stream)
    return {"annotators": [{"name": name, **report} for name, report in reports.items()]}


def work(layer: Layer, asked: WorkQuery) -> QuerySet[Annotation]:
    """What a person's figures count: their latest skips first, or their slowest work first."""
    person = User.objects.filter(username=asked.annotator).first()  # an index needs their id
    theirs = Annotation.objects.filter(task__layer=layer, annotator=person)
    theirs = theirs.only("task_id", "note", "seconds")
    if asked.kind == "skipped":
        return theirs.filter(state=Annotation.State.SKIPPED).order_by("-id")
    return theirs.filter(state=Annotation.State.SUBMITTED, seconds__gt=0).order_by("-seconds", "id")


def listed(layer: Layer, rows: Sequence[Annotation]) -> list[Worked]:
    by_task = {row.task_id: row for row in rows}
    found = {}
    for pk, record in records.stream(layer, Task.objects.filter(id__in=by_task)):
        note, seconds, tokens = by_task[pk].note, by_task[pk].seconds, len(record.tokens or ())
        pace = 60 * tokens / seconds if seconds else None
        found[pk] = Worked(pk, record.id or "", record.text[:OPENING], note, seconds, tokens, pace)
    return [found[pk] for pk in by_task if pk in found]


ROUTINE = Routine(measure, rest=timedelta(seconds=5))
ROUTINES = [ROUTINE]
