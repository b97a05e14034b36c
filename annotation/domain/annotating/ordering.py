"""The order of a batch's queue. The documents of one group stay together, in time order."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.walking import chosen_ids, in_chunks
from annotation.models import Annotation, Batch, Job, Layer, Task, bulk
from tagging.dates import instant

GROUP_ROOM = 2**24  # positions that follow a group's first, for its other documents


class _Member(NamedTuple):
    """A task of a group. Members sort into the order in which they are served."""

    time: float
    document_id: int
    task_id: int
    order: str  # of its batch
    position: int
    begun: bool


def position(order: str, document_id: int, *, begun: bool = False) -> int:
    """Where a document stands, or the group that it is the first of.

    A shuffle keeps what someone has `begun` in front, so that its next annotation is not put off.
    """
    if order == Batch.Order.RANDOM:
        digest = hashlib.blake2b(str(document_id).encode(), digest_size=4).digest()
        return (int.from_bytes(digest) - begun * 2**32) * GROUP_ROOM
    return document_id * GROUP_ROOM


def gather_groups(layer: Layer, tasks: QuerySet[Task], progress: jobs.Progress | None) -> None:
    """Put in order every group that has one of these tasks."""
    arranged: set[str] = set()
    for ids in chosen_ids(tasks.exclude(document__group=""), progress):
        groups = set(Task.objects.filter(id__in=ids).values_list("document__group", flat=True))
        _arrange(layer, groups - arranged)
        arranged |= groups


@jobs.job("Ordering")
def order_new_tasks(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    newest = layer.tasks.aggregate(id=Max("id"))["id"] or 0
    gather_groups(layer, layer.tasks.filter(id__gt=(job.result or {}).get("newest", 0)), progress)
    return {"newest": newest}


def _arrange(layer: Layer, groups: Collection[str]) -> None:
    documents = layer.project.documents.filter(group__in=groups).exclude(group="")
    tasks = layer.tasks.filter(document__in=documents)
    members = defaultdict(list)
    columns = ("document__group", "document__time", "document_id", "id", "batch__order", "position")
    begun = Exists(Annotation.objects.filter(task=OuterRef("id"), task__state=Task.State.OPEN))
    for group, time, *rest in tasks.values_list(*columns, begun):
        members[group].append(_Member(instant(time) if time else math.inf, *rest))
    moved = {}
    for alike in members.values():
        first = min(alike, key=lambda member: member.document_id)
        is_begun = any(member.begun for member in alike)
        for rank, member in enumerate(sorted(alike)):
            if member.order == Batch.Order.UNCERTAIN:  # the group stays where the tagger put it
                start = first.position - first.position % GROUP_ROOM
            else:
                start = position(member.order, first.document_id, begun=is_begun)
            if start + rank != member.position:
                moved[member.task_id] = start + rank
    move(moved)


def move(positions: Mapping[int, int]) -> None:
    """Give tasks new positions. Every writer locks tasks in the order of their ids."""
    for ids in in_chunks(sorted(positions), 1000):
        with transaction.atomic():
            bulk.update(Task, {pk: {"position": positions[pk]} for pk in ids})


ROUTINES = [Routine(order_new_tasks, after=("documents:imported",))]
