"""Routines: jobs that keep something about a layer fresh, such as its agreement.

A module in `annotation.domain` lists its own in `ROUTINES`.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.domain import actions
from annotation.domain.background import jobs
from annotation.models import Action, Job, Layer

LARGE = 2000  # tasks in a layer
LULL = timedelta(seconds=30)  # in which nobody has done anything, in any project
LONGEST_WAIT = timedelta(minutes=10)  # for one
LONG_RUN = timedelta(seconds=10)  # after which a routine gives way to a person's job


def go_on(job: Job) -> None:
    """Have a routine that stopped short run again after its rest, though nothing changes."""
    Job.objects.filter(id=job.id).update(seen=0)


def give_way() -> None:
    """Stop the long routines that keep a person's job from a worker. They begin again after it."""
    began = timezone.now() - LONG_RUN
    long = Job.objects.filter(routine=True, state=Job.State.RUNNING, started__lt=began)
    if (in_the_way := long.filter(queue__in=_awaited_queues())).exists():
        in_the_way.update(state=Job.State.QUEUED, sent=None, attempts=0)


def stands_back(job_id: int) -> bool:
    """Whether this is a routine that must let a person's job go first. It is then sent again."""
    routine = Job.objects.filter(id=job_id, routine=True, queue__in=_awaited_queues())
    return routine.exists() and bool(routine.update(sent=None))


def _awaited_queues() -> QuerySet[Job, Any]:
    return Job.objects.filter(state=Job.State.QUEUED, by__isnull=False).values("queue")


@dataclass(frozen=True)
class Routine:
    kind: jobs.Kind
    after: tuple[str, ...] = ()  # the verbs of the actions that make it due; none means any
    rest: timedelta = timedelta(seconds=1)  # between runs, at least
    # It also rests this many times as long as it ran, so a large layer cannot hog a worker.
    patience: float = 4
    waits_for_lull: bool = False  # on a large layer, where it would slow what people wait for
    needed: Callable[[Layer], bool] = lambda layer: True

    def latest(self, layer: Layer) -> Job | None:
        """Its row, whose result stays in place while it runs again."""
        return Job.objects.filter(layer=layer, kind=self.kind.name, routine=True).first()

    def is_fresh(self, job: Job | None, layer: Layer) -> bool:
        return bool(job and job.state == Job.State.DONE and job.seen >= actions.last_change(layer))

    def start_if_due(self, layer: Layer, job: Job | None, change: int) -> None:
        if job and (job.active or job.seen >= change or not self._has_rested(job)):
            return
        if self.waits_for_lull and _should_wait(layer, job):
            return
        if not self._is_needed(layer, job):
            if job:
                Job.objects.filter(id=job.id, seen=job.seen).update(seen=change)
            return
        if job:
            Job.objects.filter(id=job.id, state=job.state, seen=job.seen).update(
                state=Job.State.QUEUED, seen=change, attempts=0, sent=None, progress=0
            )
            return
        job = self.kind.new(layer=layer)
        job.routine, job.seen = True, change
        with suppress(IntegrityError), transaction.atomic():  # another worker's sweep was first
            jobs.start(job)

    def _is_needed(self, layer: Layer, job: Job | None) -> bool:
        if self.after and not _unseen(layer, job).filter(verb__in=self.after).exists():
            return False
        return self.needed(layer)

    def _has_rested(self, job: Job) -> bool:
        if not (job.started and job.finished):
            return True
        rest = max(self.rest, (job.finished - job.started) * self.patience)
        return timezone.now() >= job.finished + rest


def _unseen(layer: Layer, job: Job | None) -> QuerySet[Action]:
    return actions.changes(layer).filter(id__gt=job.seen if job else 0)


def _should_wait(layer: Layer, job: Job | None) -> bool:
    # A layer that a running import is filling may be small now, and large by the time it is read.
    busy = layer.project.jobs.filter(routine=False, state=Job.State.RUNNING)
    if not (busy.exists() or layer.tasks.all()[LARGE:].exists()):
        return False
    now, newest, oldest = timezone.now(), Action.objects.last(), _unseen(layer, job).first()
    return bool(newest and oldest and now < min(newest.time + LULL, oldest.time + LONGEST_WAIT))
