"""What a person can do to a job: cancel it, or retry one that ended short."""

from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.models import Job, User


@transaction.atomic
def cancel(*, job: Job, by: User) -> None:
    if jobs.cancel(job):
        log("job:cancelled", by=by, project=job.project, job=job.id)


def is_offered(job: Job) -> bool:
    """A command's job names files on the server, which are not for a page to reach."""
    started_here = job.routine or job.by_id is not None
    return job.state in Job.ENDED_SHORT and started_here and not job.params.get("undone")


@transaction.atomic
def retry(*, job: Job, by: User) -> None:
    if not is_offered(job):
        raise Clash("Only a failed or cancelled job can be retried, and not one of a command.")
    later = {"verb": "project:restored", "task": None, "time__gt": job.created}
    if job.project and job.project.actions.filter(**later).exists():
        raise Clash("This job came with the project's archive. Start it afresh from its page.")
    anew = {"attempts": 0, "progress": 0, "error": "", "sent": None, "finished": None}
    ended = Job.objects.filter(id=job.id, state__in=Job.ENDED_SHORT)
    if ended.update(state=Job.State.QUEUED, **anew):
        job.refresh_from_db()
        log("job:retried", by=by, project=job.project, job=job.id)
        jobs.start(job)
