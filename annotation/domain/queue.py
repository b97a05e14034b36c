"""Handing out tasks. A task has a place for each annotator it wants, and a draft leases one."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.domain import gold
from annotation.models import Annotation, Batch, Layer, Task, User

LEASE = timedelta(minutes=30)  # from the last save
CANDIDATES = 32  # tried in turn, for when many people ask at once


def lease_end() -> datetime:
    return timezone.now() + LEASE


def next_annotation(*, layer: Layer, user: User, after: int | None = None) -> Annotation | None:
    """The person's oldest draft (after a given one), or else a new one. None if no task is left."""
    draft = _oldest_draft(layer, user, after or 0)
    if draft:
        _resume(draft)
        return draft
    for batch in batches_for(layer, user):
        while task_ids := list(_free_tasks(batch, user)[:CANDIDATES]):
            for task_id in task_ids:
                if annotation := _claim(layer, task_id, user):
                    return annotation
    return None


def batches_for(layer: Layer, user: User) -> list[Batch]:
    """The batches that the person may work on now, the most urgent first."""
    return list(layer.batches.filter(Q(people=None) | Q(people=user), paused=False))


def waiting_for(layer: Layer, user: User) -> int:
    """How many tasks the person could still do."""
    free = Task.objects.filter(~_seen_by(user), batch__in=batches_for(layer, user), places__gt=0)
    return free.count() + _drafts(layer, user).count()


def expire_leases() -> None:
    """Free the places of drafts that nobody has saved for a while. The drafts stay."""
    lapsed = Annotation.objects.filter(leased_until__lt=timezone.now())
    by_layer: dict[int, dict[int, int]] = defaultdict(dict)
    for pk, task_id, layer_id in lapsed.values_list("id", "task_id", "task__layer_id")[:500]:
        by_layer[layer_id][pk] = task_id
    for layer_id, tasks in by_layer.items():
        with transaction.atomic():
            lapsed.filter(id__in=tasks).update(leased_until=None)
            gold.refresh(Layer.objects.get(id=layer_id), set(tasks.values()))


def _drafts(layer: Layer, user: User) -> QuerySet[Annotation]:
    """Drafts with work in them, and untouched ones whose task still needs them."""
    needed = Q(task__state=Task.State.OPEN) & (
        Q(leased_until__isnull=False) | Q(task__places__gt=0)
    )
    return Annotation.objects.filter(
        Q(revision__gt=0) | Q(hidden_check=True) | needed,
        annotator=user,
        state=Annotation.State.DRAFT,
        task__layer=layer,
        task__batch__paused=False,
    )


def _oldest_draft(layer: Layer, user: User, after: int) -> Annotation | None:
    drafts = (
        _drafts(layer, user).filter(id__gt=after).select_related("task__document", "task__batch")
    )
    draft = drafts.order_by("id").first()
    if draft:
        draft.task.layer = layer
    return draft


@transaction.atomic
def _resume(draft: Annotation) -> None:
    """Renew the lease or, if it has lapsed, take a place again where one is free."""
    draft.version = draft.task.layer.version
    row = Annotation.objects.filter(id=draft.id, state=Annotation.State.DRAFT)
    if row.update(version=draft.version) and (
        row.filter(leased_until__isnull=False).exists() or _take_place(draft.task_id)
    ):
        row.update(leased_until=lease_end())


def _seen_by(user: User) -> Exists:
    return Exists(Annotation.objects.filter(task=OuterRef("id"), annotator=user))


def _free_tasks(batch: Batch, user: User) -> "QuerySet[Task, int]":
    free = Task.objects.filter(~_seen_by(user), batch=batch, places__gt=0)
    return free.order_by("position", "id").values_list("id", flat=True)


def _take_place(task_id: int, **pinned: object) -> bool:
    free = Task.objects.filter(id=task_id, places__gt=0)
    return bool(free.update(places=F("places") - 1, **pinned))


def _claim(layer: Layer, task_id: int, user: User) -> Annotation | None:
    # Once a token layer's task is in someone's hands, its tokens no longer follow the project.
    pinned = Coalesce("tokenization", layer.project.tokenization_id, output_field=BigIntegerField())
    try:
        with transaction.atomic():
            if not _take_place(task_id, **({"tokenization": pinned} if layer.token_tags else {})):
                return None
            task = Task.objects.select_related("document", "batch").get(id=task_id)
            task.layer = layer
            return Annotation.objects.create(
                task=task, annotator=user, version=layer.version, leased_until=lease_end()
            )
    except IntegrityError:  # the same person's other tab has just taken it
        return None
