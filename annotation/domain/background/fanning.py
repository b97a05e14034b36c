"""Fanning a long job out over the workers, in parts."""

import time
from collections.abc import Generator, Iterator
from itertools import islice

from annotation.domain.background import jobs
from annotation.models import Job
from tagging.errors import InputError

AT_ONCE = 16  # parts that wait: enough for as many workers, and another job is never far behind
WAIT_SECONDS = 0.05


def results(whole: Job, parts: Iterator[Job]) -> Generator[jobs.Result, None, None]:
    """Run new jobs as parts of a running one, and give each one's result as it ends.

    The whole job takes parts too, so it needs no other worker. When it is run again after a crash,
    `parts` must hold what is still undone. Close this iterator to stop the parts.
    """
    whole.parts.all().delete()
    started: set[int] = set()
    try:
        while True:
            for part in islice(parts, AT_ONCE - len(started)):
                part.parent = whole
                started.add(jobs.start(part).id)
            if not started:
                return
            rows = list(Job.objects.filter(id__in=started).defer("params").order_by("id"))
            if len(rows) < len(started):  # this run was given up for lost, and another has begun
                raise jobs.Cancelled
            ended = [part for part in rows if not part.active]
            yield from map(_result, ended)
            started -= {part.id for part in ended}
            Job.objects.filter(id__in=[part.id for part in ended]).delete()
            if waiting := [part for part in rows if part.state == Job.State.QUEUED]:
                jobs.run(waiting[0].id)
            elif not ended:
                jobs.recover_lost()
                time.sleep(WAIT_SECONDS)
    finally:
        Job.objects.filter(id__in=started).delete()


def _result(part: Job) -> jobs.Result:
    if part.state == Job.State.FAILED:
        raise InputError(part.error)
    if part.state == Job.State.CANCELLED:
        raise jobs.Cancelled
    return part.result or {}
