"""Hidden checks: finished documents that are handed out again as if they were tasks.

A person's annotations take turns, and one turn in each `Layer.check_one_in` is a check's. Which
one follows from the secret key, so it cannot be foreseen, yet the count of waiting tasks can
include the checks to come and fall by one with each.
"""

import math
from collections.abc import Sequence
from datetime import timedelta

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.utils.crypto import salted_hmac

from annotation.domain.actions import log
from annotation.domain.annotating import tasks
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.identity import members
from annotation.models import (
    Annotation,
    Batch,
    Decision,
    GoldSpan,
    GoldUse,
    Job,
    Label,
    Layer,
    Suggestion,
    Suspicion,
    Task,
    User,
    bulk,
)
from tagging.dates import instant
from tagging.errors import InputError
from tagging.gold import Basis
from tagging.splits import DEV, TEST

RAREST = 1000
STOCK = 10  # checks that are kept ready for each person
COMPARED = 100  # of those that are ready, to find the one most like a task


class CheckStanding(msgspec.Struct):
    one_in: int  # 0 means off
    reserved: int  # documents
    submitted: int
    ordered_batches: list[str]  # served in the order of import, where a check can stand out


def standing(layer: Layer) -> CheckStanding:
    done = _checks().filter(task__in=reserved(layer), state=Annotation.State.SUBMITTED)
    ordered = layer.batches.filter(order__in=[Batch.Order.AUTO, Batch.Order.IMPORT], paused=False)
    names = list(ordered.values_list("name", flat=True))
    return CheckStanding(layer.check_one_in, reserved(layer).count(), done.count(), names)


@transaction.atomic
def set_rate(*, layer: Layer, one_in: int, by: User) -> None:
    if one_in and not 2 <= one_in <= RAREST:
        raise InputError(
            f"Checks can be from one task in 2 to one in {RAREST:,}. 0 turns them off."
        )
    layer.check_one_in = one_in
    layer.save(update_fields=["check_one_in"])
    if not one_in:
        used = Exists(_checks().filter(task=OuterRef("task")))
        _reservations(layer).filter(~used).delete()
    log("checks:set", by=by, layer=layer, one_in=one_in)


def reserved(layer: Layer) -> QuerySet[Task]:
    """The tasks that are set aside as checks. No tagger may learn from them."""
    return Task.objects.filter(id__in=_reservations(layer).values("task"))


@jobs.job("Setting hidden checks aside")
def restock(job: Job, progress: jobs.Progress) -> jobs.Result:
    """They are set aside ahead of need, so that a tagger which never saw them can tag them."""
    layer = jobs.layer_of(job)
    used = Suggestion.objects.filter(task=OuterRef("id"), tagger__in_use=True)
    # Those that the tagger in use has tagged can stand among tasks with suggestions at once.
    kinds = [Q(Exists(used)), Q()] if layer.taggers.filter(in_use=True).exists() else [Q()]
    unlearned = Case(When(document__split__in=[DEV, TEST], then=0), default=1)
    # Gold from a file often has no date, and would stand out among documents that show one.
    queued = layer.tasks.filter(state=Task.State.OPEN).values_list("document__time", flat=True)
    dated = shows_dates(layer) and any(queued[:1])
    undated = [Case(When(document__time="", then=1), default=0)] if dated else []
    added = 0
    for user in members.with_access(layer.project):
        batches = list(layer.batches.filter(Q(people=None) | Q(people=user)))
        for kind in kinds:
            lacking = STOCK - _fit_for(user, batches, reserved(layer)).filter(kind).count()
            if lacking > 0:
                found = _fit_for(user, batches, layer.tasks.filter(kind, gold_use=None))
                ids = found.order_by(*undated, unlearned, "?").values_list("id", flat=True)
                added += len(put_to(GoldUse.Use.CHECK, layer, list(ids[:lacking])))
        progress(0)  # only so that it can be cancelled
    if added:
        log("checks:reserved", by=None, layer=layer, count=added)
    return {"added": added}


def put_to(use: GoldUse.Use, layer: Layer, task_ids: Sequence[int]) -> set[int]:
    """Give the tasks' gold a use, unless it has one. Returns the ids of those that have this."""
    uses = GoldUse.objects.filter(task_id__in=task_ids)
    new = set(task_ids) - set(uses.values_list("task_id", flat=True))
    rows = [{"task_id": pk, "layer_id": layer.id, "use": use.value} for pk in sorted(new)]
    bulk.insert(GoldUse, rows, skip_known=True)
    return set(uses.filter(use=use).values_list("task_id", flat=True))


def turn_of(layer: Layer, user: User) -> int:
    return user.annotations.count() if layer.check_one_in else 0


def serve(layer: Layer, user: User, batches: Sequence[Batch], before: int) -> Annotation | None:
    """A check, if it is one's turn, that looks like the task which it goes `before`."""
    if not layer.check_one_in:
        return None
    block, place = divmod(turn_of(layer, user), layer.check_one_in)
    if place != _place(layer, user, block):
        return None
    newest = Suggestion.objects.filter(task=OuterRef("id")).order_by("-id").values("tagger")[:1]
    tagged = Task.objects.annotate(tagger=Subquery(newest)).select_related("document", "batch")
    real = tagged.get(id=before)
    real.layer = layer
    aided = real.tagger is not None and not tasks.is_unaided(real)
    ready = _fit_for(user, batches, reserved(layer)).annotate(tagger=Subquery(newest))
    ready = ready.filter(tagger=real.tagger) if aided else ready
    some = ready.order_by("?").values_list("id", "batch_id", "document__time")[:COMPARED]
    if not some:
        return None
    dated = shows_dates(layer)
    nearest = min(some, key=lambda row: (row[1] != real.batch_id, dated and _apart(row[2], real)))
    task = Task.objects.select_related("document").get(id=nearest[0])
    task.layer = layer
    try:
        with transaction.atomic():
            return Annotation.objects.create(
                task=task, annotator=user, version=layer.version, hidden_check=True, suggested=aided
            )
    except IntegrityError:  # the same person's other tab has just taken it
        return None


def alias(layer: Layer, annotation_id: int) -> str:
    """What stands for every document's id while checks are on, since ids come in series."""
    return f"#{annotation_id}" if layer.check_one_in else ""


def shows_dates(layer: Layer) -> bool:
    """A date could give a check away, so while they are on it is shown only for dating spans."""
    return not layer.check_one_in or any(
        Label.ValueKind.DATE in (label.value_kind, *(each["kind"] for each in label.attributes))
        for label in layer.label_set.active
    )


def last_turn(layer: Layer, user: User, batches: Sequence[Batch], *, turn: int, free: int) -> int:
    """The person's turn once they have had `free` more tasks, and the checks among them."""
    if not (layer.check_one_in and free and _fit_for(user, batches, reserved(layer)).exists()):
        return turn + free
    # A block of turns holds one check, so it holds one task fewer than it has turns.
    block, place = divmod(turn, layer.check_one_in)
    had = turn - block - (_place(layer, user, block) < place)
    block, place = divmod(had + free - 1, layer.check_one_in - 1)
    return block * layer.check_one_in + place + (_place(layer, user, block) <= place) + 1


def _place(layer: Layer, user: User, block: int) -> int:
    """Where the check falls in a block of turns."""
    secret = salted_hmac("hidden checks", f"{layer.id}:{user.id}:{block}")
    return int(secret.hexdigest(), 16) % layer.check_one_in


def _apart(time: str, task: Task) -> float:
    """Seconds from the time of the task's document. To have none is as far as can be from one."""
    other = task.document.time
    if time and other:
        return abs(instant(time) - instant(other))
    return math.inf if time or other else 0


def _checks() -> QuerySet[Annotation]:
    return Annotation.objects.filter(hidden_check=True)


def _reservations(layer: Layer) -> QuerySet[GoldUse]:
    return GoldUse.objects.filter(layer=layer, use=GoldUse.Use.CHECK)


def _fit_for(user: User, batches: Sequence[Batch], among: QuerySet[Task]) -> QuerySet[Task]:
    """Tasks that the person may see and has not, with gold that no one voice or doubt hangs on."""
    here = Q(task=OuterRef("id"))
    return among.filter(
        ~Q(imported="") | Q(submitted__gte=2),
        ~Exists(Annotation.objects.filter(here, Q(annotator=user) | Q(recheck__gt=0))),
        ~Exists(Decision.objects.filter(here, by=user)),
        ~Exists(GoldSpan.objects.filter(here, Q(unknown=True) | Q(basis=Basis.BULK))),
        ~Exists(Suspicion.objects.open().filter(here)),
        state=Task.State.DONE,
        flagged=False,
        batch__in=batches,
    )


ROUTINES = [
    Routine(restock, rest=timedelta(seconds=5), needed=lambda layer: layer.check_one_in > 0)
]
