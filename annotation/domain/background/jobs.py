"""Background jobs: declaring, starting and running them.

A job is a function of its row and a progress callback, which returns plain data or a Struct. It
must be idempotent, because the job of a worker that dies is run again: `note` and `conclude`
help with that. Its row names the function by its module, so moving or renaming a job needs a
migration of `Job.kind`.
"""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, Manager, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.domain.background import sending
from annotation.models import Job, Layer, Project, User, statistics
from annotation.site import outages
from tagging.errors import InputError

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
FEW = 2000  # documents, which a job gets through in the time that a page may take
BEAT_SECONDS = 0.4
SILENCE = timedelta(seconds=settings.LOST_SECONDS)  # with no heartbeat: its worker is lost

Progress = Callable[[float], None]  # from 0 to 1; raises Cancelled if the job should stop
Watcher = Callable[[float], object]
Result = dict[str, Any]
Function = Callable[[Job, Progress], Result | msgspec.Struct]
R = TypeVar("R", bound=Result | msgspec.Struct)


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Kind:
    function: Function
    title: str
    queue: str

    @property
    def name(self) -> str:
        module = self.function.__module__.removeprefix("annotation.domain.")
        return f"{module}.{self.function.__name__}"

    def new(
        self,
        *,
        project: Project | None = None,
        layer: Layer | None = None,
        by: User | None = None,
        params: Mapping[str, Any] = {},
    ) -> Job:
        """An unsaved job, for `start` or `run_here`."""
        return Job(
            kind=self.name,
            title=self.title,
            queue=self.queue,
            project=layer.project if layer else project,
            layer=layer,
            by=by,
            params=dict(params),
        )

    def latest(self, among: QuerySet[Job] | Manager[Job], **having: Any) -> Job | None:
        return among.filter(kind=self.name, **having).order_by("id").last()


def job(title: str, *, queue: str = Job.Queue.DEFAULT) -> Callable[[Function], Kind]:
    """Declare a function in `annotation.domain` to be a kind of job."""
    return lambda function: Kind(function, title, queue)


def layer_of(job: Job) -> Layer:
    """For a kind of job that always has one."""
    assert job.layer is not None
    return job.layer


def project_of(job: Job) -> Project:
    assert job.project is not None
    return job.project


def note(job: Job, **params: Any) -> None:
    """Add to a job's parameters, in the transaction that did something, for its next run."""
    job.params |= params
    job.save(update_fields=["params"])


def conclude(job: Job, result: R) -> R:
    """Mark a job as done, in the transaction that ends its work, so that it never runs again."""
    if not _row_of(job).update(**_done(result), finished=timezone.now()):
        raise Cancelled
    return result


def start(job: Job) -> Job:
    """Hand a new job to the workers."""
    job.save()
    if settings.REDIS_URL:
        transaction.on_commit(lambda: sending.send_new(job))
    return job


def run_here(job: Job, on_progress: Watcher | None = None) -> Job:
    """Run a new job in this process, as commands do. No worker takes it up if it is interrupted."""
    _execute(_save_as_running(job, attempts=MOST_ATTEMPTS), on_progress)
    return job


def carry_out(job: Job) -> Job:
    """Run a new job over a project's documents: at once if they are few, or else by a worker."""
    with change_and_jobs() as then:
        return then(job)


@contextmanager
def change_and_jobs() -> Iterator[Callable[[Job], Job]]:
    """A transaction, and a function that takes new jobs to carry out once it has ended.

    Their rows are committed with it, so that no crash leaves a change without its job.
    """
    here = []

    def then(job: Job) -> Job:
        if project_of(job).documents.all()[FEW:].exists():
            return start(job)
        here.append(_save_as_running(job, attempts=1))
        return job

    with transaction.atomic():
        yield then
    for job in here:
        _execute(job, None)


def run(job_id: int) -> None:
    """Run a queued job, unless another worker has claimed it: a message may arrive twice."""
    now = timezone.now()
    if Job.objects.filter(id=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, attempts=F("attempts") + 1, started=now, heartbeat=now, progress=0
    ):
        # The parts of a job are deleted when it ends, which may have been just now.
        for job in Job.objects.filter(id=job_id):
            _execute(job, None)


def cancel(job: Job) -> bool:
    """False if it had ended already."""
    active = Job.objects.filter(Q(id=job.id) | Q(parent=job), state__in=Job.ACTIVE)
    stopped = active.update(state=Job.State.CANCELLED, finished=timezone.now())
    job.refresh_from_db()
    return bool(stopped)


def recover_lost() -> None:
    """Queue again the jobs whose worker died, up to the limit of attempts."""
    now = timezone.now()
    lost = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=now - SILENCE)
    if ids := list(lost.values_list("id", flat=True)):
        logger.warning("The process running these jobs has stopped: %s.", ids)
        lost.filter(attempts__lt=MOST_ATTEMPTS).update(state=Job.State.QUEUED, sent=None)
        lost.update(state=Job.State.FAILED, error="The process running it stopped.", finished=now)


def _save_as_running(job: Job, *, attempts: int) -> Job:
    job.state, job.attempts = Job.State.RUNNING, attempts
    job.started = job.heartbeat = timezone.now()
    job.save()
    return job


def _execute(job: Job, on_progress: Watcher | None) -> None:
    pulse = _Pulse(job, on_progress)
    if not connection.in_atomic_block:  # or its thread would miss the row, and stop the job
        pulse.start()
    ending: dict[str, Any] = {"state": Job.State.CANCELLED}
    try:
        kind: Kind = import_string(f"annotation.domain.{job.kind}")
        ending = _done(kind.function(job, pulse.progress))
    except Cancelled:
        pass
    except InputError as error:
        ending = {"state": Job.State.FAILED, "error": str(error)}
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job.id, job.kind)
        ending = _after(error, job)
    finally:
        pulse.stopped.set()
        pulse.row.update(**{"finished": timezone.now(), **ending})
        with suppress(Job.DoesNotExist):  # it was a part, or went with its project
            job.refresh_from_db()
    if not (job.routine or job.parent_id):
        logger.info("Job %s (%s) is %s.", job.id, job.kind, job.state)


def _row_of(job: Job) -> QuerySet[Job]:
    """Once the job has ended, is cancelled or is given to another worker, this matches no row."""
    return Job.objects.filter(id=job.id, state=Job.State.RUNNING, started=job.started)


def _done(result: Result | msgspec.Struct) -> dict[str, Any]:
    plain = msgspec.to_builtins(result) if isinstance(result, msgspec.Struct) else result
    return {"state": Job.State.DONE, "result": plain, "progress": 1, "error": ""}


def _after(error: Exception, job: Job) -> dict[str, Any]:
    """A job that lost its database gets its remaining attempts."""
    outage = outages.behind(error)
    if outage == outages.AWAY:
        connection.close()
        if job.attempts < MOST_ATTEMPTS:
            return {"state": Job.State.QUEUED, "sent": None, "finished": None}
    if outage:
        return {"state": Job.State.FAILED, "error": f"{job.title} failed. {outage.words}"}
    cause = error.strerror if isinstance(error, OSError) else None
    reason = cause or f"{type(error).__name__}; the server's log has the details"
    return {"state": Job.State.FAILED, "error": f"{job.title} failed: {reason}."}


class _Pulse(threading.Thread):
    """Writes a running job's heartbeat and progress, outside the job's own transactions."""

    def __init__(self, job: Job, on_progress: Watcher | None) -> None:
        super().__init__(daemon=True)
        self.row = _row_of(job)
        self.stopped = threading.Event()
        self._on_progress = on_progress
        self._fraction = 0.0
        self._wanted = True

    def progress(self, fraction: float) -> None:
        if not self._wanted:
            raise Cancelled
        self._fraction = fraction
        if self._on_progress:
            self._on_progress(fraction)

    def run(self) -> None:
        while not self.stopped.wait(BEAT_SECONDS):
            try:
                beat = self.row.update(heartbeat=timezone.now(), progress=self._fraction)
                self._wanted = bool(beat)
                statistics.refresh()  # here, because it is jobs that make a table grow fast
            except Error:
                connection.close()
        connection.close()
