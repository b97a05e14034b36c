"""Tasks that were skipped, and tasks that no annotator is left to take."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from annotation.domain.actions import log
from annotation.domain.adjudicating import gold
from annotation.domain.identity import members
from annotation.domain.walking import chosen_ids
from annotation.models import Annotation, Batch, Layer, Role, Task, User


def skipped(layer: Layer) -> QuerySet[Annotation]:
    """The skips of tasks that still wait for annotators, newest first."""
    waiting = Task.objects.filter(id=OuterRef("task"), layer=layer, state=Task.State.OPEN)
    # Naming the users lets the database use its index of each person's work.
    found = Annotation.objects.filter(
        task_id=Subquery(waiting.values("id")),  # EXISTS would walk all the open tasks
        annotator__in=list(User.objects.values_list("id", flat=True)),
        state=Annotation.State.SKIPPED,
    )
    return found.select_related("annotator", "task__document").order_by("-updated")


def takers(layer: Layer) -> dict[Batch, list[User]]:
    """Who is expected to work on each batch: its people, or the annotators, or else any member."""
    present = list(members.with_access(layer.project).order_by("username"))
    roles = dict(layer.project.memberships.values_list("user", "role"))
    anyone = [user for user in present if user.id in roles]
    usual = [user for user in anyone if roles[user.id] == Role.ANNOTATOR] or anyone
    return {
        batch: [user for user in present if user in named] if named else usual
        for batch in layer.batches.prefetch_related("people")
        for named in [set(batch.people.all())]
    }


def stuck(layer: Layer) -> QuerySet[Task]:
    """The tasks with a free place that all of their batch's takers have submitted or skipped."""
    teams = defaultdict(list)
    for batch, people in takers(layer).items():
        teams[frozenset(user.id for user in people)].append(batch.id)
    found: list[QuerySet[Any, Any]] = []
    for team, batch_ids in teams.items():
        free = Task.objects.filter(batch__in=batch_ids, places__gt=0)
        ended = Annotation.objects.filter(
            Exists(free.filter(id=OuterRef("task"))),
            annotator__in=list(team),
            state__in=[Annotation.State.SUBMITTED, Annotation.State.SKIPPED],
        )
        by_all = ended.values("task").annotate(count=Count("id")).filter(count=len(team))
        found.append(by_all.values("task") if team else free.values("id"))
    return Task.objects.filter(id__in=found[0].union(*found[1:], all=True))


def make_do(*, batch: Batch, by: User | None = None) -> int:
    """Let the stuck tasks that have any annotation go on with those, and give how many."""
    count = 0
    for chunk in chosen_ids(stuck(batch.layer).filter(batch=batch, submitted__gt=0), size=200):
        with transaction.atomic():
            short = Task.objects.filter(id__in=chunk, state=Task.State.OPEN, submitted__gt=0)
            count += short.update(wanted=F("submitted"))
            gold.refresh(batch.layer, chunk)
    log("tasks:updated", by=by, layer=batch.layer, batch=batch.id, count=count)
    return count


def hand_out_again(
    *, layer: Layer, ids: Sequence[int] | None = None, by: User | None = None
) -> int:
    """Give these skips, or all, back to those who skipped them, and say how many there were."""
    skips = skipped(layer) if ids is None else skipped(layer).filter(id__in=ids)
    count = 0
    for chunk in chosen_ids(skips):
        count += Annotation.objects.filter(id__in=chunk, state=Annotation.State.SKIPPED).update(
            state=Annotation.State.DRAFT,
            revision=F("revision") + 1,
            note="",
            returned="You skipped this document, and an admin asks you to try it again.",
        )
    log("skips:returned", by=by, layer=layer, count=count)
    return count
