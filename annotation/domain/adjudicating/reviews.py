"""Whole documents that wait for an adjudicator: to be read, or because something was flagged."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence, gold
from annotation.domain.errors import Clash
from annotation.domain.identity import access
from annotation.models import Action, Annotation, Decision, GoldSpan, Layer, Task, User, prepared
from tagging.errors import InputError

APPROVED = "task:approved"
RETURNED = "annotation:returned"
CHANGED = "task:changed"
HELD = timedelta(days=7)  # how long work that was sent back keeps its place for its annotator


def waiting(layer: Layer) -> QuerySet[Task]:
    # Two subqueries, so that each uses its own index.
    to_read = layer.tasks.filter(state=Task.State.REVIEW).values("id")
    flagged = layer.tasks.filter(flagged=True).values("id")
    return Task.objects.filter(id__in=to_read.union(flagged)).order_by("id")


def after(task: Task) -> int | None:
    """The id of the next task to review, going round to the first."""
    ids = waiting(task.layer).exclude(id=task.id).values_list("id", flat=True)
    return ids.filter(id__gt=task.id).first() or ids.first()


def unknowns(layer: Layer) -> QuerySet[GoldSpan]:
    """The gold unknowns, to come back to."""
    # A join, or EXISTS, would walk all the layer's tasks, of which few have one.
    here = layer.tasks.filter(id=OuterRef("task_id")).values("id")
    own = GoldSpan.objects.filter(task_id=Subquery(here), unknown=True)
    return own.select_related("task__document", "label").order_by("task_id", "start")


def revision_of(task: Task) -> int:
    """A number that changes whenever an annotation of the task is submitted or revised."""
    return task.annotations.counted().aggregate(total=Sum("revision"))["total"] or 0


@transaction.atomic
def approve(*, task: Task, by: User, revision: int | None = None) -> None:
    """Say that the document has been read, as it stood at `revision`.

    While annotators or conflicts remain, that clears its flag, but a review is still to come.
    """
    shown_under = task.layer.version
    evidence.locked_with(task)
    task.refresh_from_db(fields=["state", "flagged"])
    if revision is not None and revision != revision_of(task):
        raise Clash("An annotator has changed this document since it was shown. Read it again.")
    read = task.state == Task.State.REVIEW
    if not (read or task.flagged):
        return
    row = Task.objects.filter(id=task.id)
    row.update(flagged=False)
    if read:  # under today's labels, so its gold now speaks of them all
        row.update(review=False, base_version=shown_under, unasked="")
    log(APPROVED, by=by, layer=task.layer, task_id=task.id, read=read)
    gold.refresh(task.layer, [task.id])


def notice_change(task: Task) -> None:
    """Flag a task whose annotations change after adjudication. One that was read is read again.

    The caller has locked it, or an adjudicator at the same moment would go unnoticed.
    """
    ((was_read, was_decided),) = _adjudicated(task.id)
    if was_read or was_decided:
        again = {"review": True} if was_read else {}
        Task.objects.filter(id=task.id).update(flagged=True, **again)
        log(CHANGED, by=None, layer=task.layer, task_id=task.id)
    if was_read:
        gold.refresh(task.layer, [task.id])


@prepared.select
def _adjudicated(task_id: int) -> QuerySet[Task, Any]:
    read = Action.objects.filter(task=task_id, verb=APPROVED, data__read=True)
    decided = Decision.objects.filter(task=task_id, undone=False)
    return Task.objects.filter(id=task_id).values_list(Exists(read), Exists(decided))


def notice_changes(layer: Layer, task_ids: Collection[int]) -> None:
    """As `notice_change`, for many tasks of which few have been adjudicated."""
    decided = Exists(Decision.objects.filter(task=OuterRef("id"), undone=False))
    approved = Exists(Action.objects.filter(task=OuterRef("id"), verb=APPROVED))
    for task in layer.tasks.filter(decided | approved, id__in=task_ids):
        notice_change(task)


@transaction.atomic
def send_back(*, annotation: Annotation, comment: str, by: User) -> None:
    """Make submitted work a draft again, with a comment. Its spans and the decisions are kept."""
    task, annotator = annotation.task, annotation.annotator
    if not comment.strip():
        raise InputError("Say what the annotator should look at again.")
    if not (annotator.is_active and access.role_in(annotator, task.layer.project_id)):
        raise InputError(f"{annotator} no longer works on this project. Change the gold yourself.")
    submitted = Annotation.objects.counted().filter(id=annotation.id)
    if not submitted.update(
        state=Annotation.State.DRAFT,
        returned=comment.strip(),
        revision=F("revision") + 1,
        leased_until=timezone.now() + HELD,
    ):
        raise Clash("Only submitted work can be sent back, and this is not submitted now.")
    log(RETURNED, by=by, layer=task.layer, task_id=task.id, annotator=annotator.id)
    gold.refresh(task.layer, [task.id])
    Task.objects.filter(id=task.id).update(flagged=False)
