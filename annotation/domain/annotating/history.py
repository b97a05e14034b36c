"""A person's own past work on a layer, and their pace."""

from collections.abc import Sequence
from datetime import datetime
from statistics import median

import msgspec
from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Substr

from annotation.domain.quality import checks
from annotation.models import Annotation, Layer, User

RECENT = 50  # submissions that the pace is the median of
OPENING = 140  # characters of a document that a list shows


class Pace(msgspec.Struct):
    submitted: int
    seconds_each: float | None


class PastWork(msgspec.Struct):
    id: int
    document: str
    opening: str
    state: str
    spans: int
    seconds: float
    note: str
    returned: str
    time: datetime


def own_work(layer: Layer, user: User) -> QuerySet[Annotation]:
    """The newest first, and without the tasks that were only loaded ahead."""
    mine = Annotation.objects.filter(annotator=user, task__layer=layer)
    touched = mine.exclude(state=Annotation.State.DRAFT, revision=0)
    return touched.alias(time=Coalesce("submitted_at", "updated")).order_by("-time", "-id")


def finished_ids(layer: Layer, user: User) -> list[int]:
    """The latest annotations that were submitted or skipped, the oldest first."""
    finished = own_work(layer, user).exclude(state=Annotation.State.DRAFT)
    return list(finished.values_list("id", flat=True)[:RECENT])[::-1]


def pace(layer: Layer, user: User, since: datetime | None = None, most: int | None = None) -> Pace:
    """The tasks submitted since a time, counted up to `most`, and the latest's median time."""
    submitted = own_work(layer, user).filter(state=Annotation.State.SUBMITTED)
    seconds = list(submitted.filter(seconds__gt=0).values_list("seconds", flat=True)[:RECENT])
    count = (submitted.filter(submitted_at__gte=since) if since else submitted)[:most].count()
    return Pace(count, median(seconds) if seconds else None)


def listed(layer: Layer, annotations: Sequence[Annotation]) -> list[PastWork]:
    rows = Annotation.objects.filter(id__in=[each.id for each in annotations]).values_list(
        "id", "task__document__external_id", Substr("task__document__text", 1, OPENING)
    )
    documents = {pk: (checks.alias(layer, pk) or name, opening) for pk, name, opening in rows}
    return [
        PastWork(
            each.id,
            *documents[each.id],
            state=each.state,
            spans=len(layer.label_set.unpack(each.spans)),
            seconds=each.seconds,
            note=each.note,
            returned=each.returned,
            time=each.submitted_at or each.updated,
        )
        for each in annotations
    ]
