"""Handing out tasks. A task has a place for each annotator it wants, and a draft leases one."""

from datetime import datetime, timedelta
from typing import Any

from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.domain.adjudicating import evidence
from annotation.domain.identity import members
from annotation.domain.quality import checks
from annotation.models import Annotation, Batch, Layer, Task, User, prepared

LEASE = timedelta(minutes=30)  # from the last save
GRACE = timedelta(seconds=10)  # after leaving, so that a reload keeps its task
CANDIDATES = 32  # tried in turn, for when many people ask at once
HEAD = 256  # tasks at the front of a queue, which are always looked at first
MANY = 10_000  # free tasks, past which their count is kept for a while
COUNT_SECONDS = 60
MOST_COUNTED = 11_000  # in a batch: more than a page shows, even after a minute of work


def lease_end() -> datetime:
    return timezone.now() + LEASE


def next_annotation(*, layer: Layer, user: User, after: int | None = None) -> Annotation | None:
    """The person's oldest unfinished work (after a given one), or else a new draft, if any."""
    batches = batches_for(layer, user)
    if unfinished := _oldest_unfinished(layer, user, batches, after or 0):
        _resume(unfinished)
        return unfinished
    for batch in batches:
        while task_ids := _candidates(batch, user):
            if check := checks.serve(layer, user, batches, before=task_ids[0]):
                return check
            for task_id in task_ids:
                if annotation := _claim(layer, task_id, user):
                    return annotation
            with transaction.atomic():  # others are changing them all, so wait before looking again
                evidence.lock(task_ids[:1])
    return None


@prepared.select
def batches_for(layer: Layer, user: User) -> QuerySet[Batch]:
    """The batches that the person may work on now, the most urgent first."""
    return Batch.objects.filter(Q(people=None) | Q(people=user), layer=layer, paused=False)


def waiting_for(layer: Layer, user: User) -> int:
    """How many tasks the person could still do. A very large count stops short, and may be old."""
    batches = batches_for(layer, user)
    own = _drafts(layer, user, batches).count() + _rechecks(layer, user).count()
    # Counting in turns takes in the hidden checks to come, so that the count gives none away.
    turn = checks.turn_of(layer, user)

    def last_turn() -> int:
        free = sum(_count_free(batch, user) for batch in batches)
        return checks.last_turn(layer, user, batches, turn=turn, free=free)

    if not any(map(_is_large, batches)):
        return own + last_turn() - turn
    key = f"turns:{user.id}:{layer.check_one_in}:{hash(tuple(batches))}"
    return own + max(0, (cache.get_or_set(key, last_turn, COUNT_SECONDS) or 0) - turn)


def expire_leases() -> None:
    """Free the places of drafts that nobody has saved for a while. The drafts stay."""
    lapsed = Annotation.objects.filter(leased_until__lt=timezone.now())
    if ids := list(lapsed.values_list("id", flat=True)[:500]):
        members.free_tasks(lapsed.filter(id__in=ids))


def leave(work: Annotation) -> None:
    """A draft that was only looked at, or loaded ahead, soon gives its place to someone else."""
    untouched = Annotation.objects.filter(id=work.id, revision=0, leased_until__isnull=False)
    untouched.update(leased_until=timezone.now() + GRACE)


def _own(layer: Layer, user: User) -> QuerySet[Annotation]:
    """The subquery makes the database start from the person's work, not from the layer."""
    served = Task.objects.filter(id=OuterRef("task"), layer=layer, batch__paused=False)
    return Annotation.objects.filter(Exists(served), annotator=user)


def _drafts(layer: Layer, user: User, batches: list[Batch]) -> QuerySet[Annotation]:
    """Drafts with work in them, and untouched ones whose task still needs them."""
    needed = Q(task__state=Task.State.OPEN, task__batch__in=batches) & (
        Q(leased_until__isnull=False) | Q(task__places__gt=0)
    )
    worthwhile = Q(revision__gt=0) | Q(hidden_check=True) | needed
    return _own(layer, user).filter(worthwhile, state=Annotation.State.DRAFT)


def _rechecks(layer: Layer, user: User) -> QuerySet[Annotation]:
    return _own(layer, user).filter(recheck__gt=0, state=Annotation.State.SUBMITTED)


@prepared.select
def _draft_ids(layer: Layer, user: User, batches: list[Batch]) -> QuerySet[Annotation, Any]:
    return _drafts(layer, user, batches).values_list("id")


@prepared.select
def _next_recheck(layer: Layer, user: User, after: int) -> QuerySet[Annotation, Any]:
    return _rechecks(layer, user).filter(id__gt=after).order_by("id").values_list("id")[:1]


def _oldest_unfinished(
    layer: Layer, user: User, batches: list[Batch], after: int
) -> Annotation | None:
    # Drafts are few. Sorting them here keeps the database from walking all work in id order.
    rows = _draft_ids(layer, user, batches) + _next_recheck(layer, user, after)
    ids = [pk for (pk,) in rows if pk > after]
    if not ids:
        return None
    whole = Annotation.objects.select_related("task__document", "task__batch")
    if (found := whole.filter(id=min(ids)).first()) is None:  # it has just been erased
        return _oldest_unfinished(layer, user, batches, after)
    found.task.layer = layer
    return found


@transaction.atomic
def _resume(work: Annotation) -> None:
    """Renew the lease or, if it has lapsed, take a place again where one is free."""
    version = work.task.layer.version
    row = Annotation.objects.filter(id=work.id, state=work.state)
    if work.state == Annotation.State.SUBMITTED:
        work.recheck = version
        row.filter(recheck__gt=0).update(recheck=version)
        return
    work.version = version
    if not row.update(version=version) or work.hidden_check:
        return
    if row.filter(leased_until__isnull=False).exists() or _take_place(work.task_id):
        row.update(leased_until=lease_end())


def _seen_by(user: User) -> Exists:
    return Exists(Annotation.objects.filter(task=OuterRef("id"), annotator=user))


def _free(batch: Batch) -> QuerySet[Task]:
    return Task.objects.filter(batch=batch).queued()


@prepared.select
def _head(batch: Batch, user: User) -> QuerySet[Task, Any]:
    return _free(batch).annotate(seen=_seen_by(user)).values_list("id", "seen")[:HEAD]


def _candidates(batch: Batch, user: User) -> list[int]:
    """Free tasks that the person has not had, in the batch's order."""
    head = _head(batch, user)
    found = [pk for pk, seen in head if not seen]
    if found or len(head) < HEAD:
        return found[:CANDIDATES]
    # They are far ahead of a partner, so they go on from where they were. What has come free
    # in between waits until the front of the queue reaches it, or nothing else is left.
    unseen = _free(batch).filter(~_seen_by(user)).values_list("id", flat=True)
    submitted = Annotation.objects.filter(
        annotator=user, state=Annotation.State.SUBMITTED, submitted_at__isnull=False
    )
    lately = submitted.order_by("-submitted_at").values_list("task__batch", "task__position")
    reached = max((at for pk, at in lately[:CANDIDATES] if pk == batch.id), default=0)
    onward = list(unseen.filter(position__gte=reached)[:CANDIDATES])
    return onward or list(unseen.filter(position__lt=reached)[:CANDIDATES])


def _is_large(batch: Batch) -> bool:
    return _free(batch).order_by()[MANY:].exists()


def _count_free(batch: Batch, user: User) -> int:
    unseen = _free(batch).filter(~_seen_by(user))
    # From the end of a long queue, where least has been seen.
    return (unseen.reverse()[:MOST_COUNTED] if _is_large(batch) else unseen).count()


@prepared.update
def _take_place(task_id: int, pin: int | None = None) -> prepared.Update:
    """With `pin`, the task keeps that tokenization, unless it has one of its own."""
    kept = Coalesce("tokenization", pin, output_field=BigIntegerField())
    pinned = {} if pin is None else {"tokenization": kept}
    return Task.objects.filter(id=task_id, places__gt=0), {"places": F("places") - 1, **pinned}


@prepared.select
def _locked_if_free(task_id: int) -> QuerySet[Task]:
    """People who ask at the same moment go on to the next task, and do not queue for this one."""
    free = Task.objects.select_related("document", "batch").filter(id=task_id, places__gt=0)
    return free.select_for_update(of=["self"], no_key=True, skip_locked=True)


def _claim(layer: Layer, task_id: int, user: User) -> Annotation | None:
    # Once a token layer's task is in someone's hands, its tokens no longer follow the project.
    pin = layer.project.tokenization_id if layer.token_tags else None
    try:
        with transaction.atomic():
            task = next(iter(_locked_if_free(task_id)), None)
            if task is None:
                return None
            _take_place(task_id, pin)
            task.layer = layer
            draft = Annotation(task=task, annotator=user, leased_until=lease_end())
            draft.version = layer.version
            return prepared.create(draft)
    except IntegrityError:  # the same person's other tab has just taken it
        return None
