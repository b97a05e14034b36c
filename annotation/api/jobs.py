"""Jobs: listing, following, cancelling and retrying them."""

from datetime import datetime
from typing import Any

import msgspec
from django.urls import path, reverse
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.paging import Page, page_of
from annotation.domain.background import jobs, steering
from annotation.domain.identity import access
from annotation.domain.operating import audit
from annotation.fields import query
from annotation.models import Job, Role


class JobView(msgspec.Struct):
    id: int
    title: str
    state: str
    progress: float
    result: dict[str, Any] | None
    error: str

    @classmethod
    def of(cls, job: Job) -> "JobView":
        return cls(job.id, job.title, job.state, job.progress, job.result, job.error)


class ListedJob(msgspec.Struct):
    id: int
    title: str
    project: str | None
    by: str | None
    state: str
    progress: float
    error: str
    created: datetime
    finished: datetime | None

    @classmethod
    def of(cls, job: Job) -> "ListedJob":
        return cls(
            id=job.id,
            title=job.title,
            project=job.project.slug if job.project else None,
            by=job.by.username if job.by else None,
            state=job.state,
            progress=job.progress,
            error=job.error,
            created=job.created,
            finished=job.finished,
        )


def started(job: Job) -> Response:
    return accepted(jobs.start(job))


def accepted(job: Job) -> Response:
    """Answer with a job that has been started."""
    return Response(JobView.of(job), 202, headers={"Location": reverse("api:job", args=[job.id])})


class Jobs(APIView):
    @described("list_jobs", query=audit.JobFilter, returns=Page[ListedJob])
    def get(self, request: Call) -> Response:
        """The jobs of the projects that you are an admin of, the newest first."""
        rows = audit.jobs_for(request.user, query(request, audit.JobFilter))
        return Response(page_of(request, rows, ListedJob.of))


class OneJob(APIView):
    @described("get_job", returns=JobView)
    def get(self, request: Call, id: int) -> Response:
        """A job's state (queued, running, done, failed or cancelled), progress and result."""
        return Response(JobView.of(access.job(request.user, id)))


class CancelJob(APIView):
    @described("cancel_job", returns=JobView)
    def post(self, request: Call, id: int) -> Response:
        """Stop a job. What it has finished stays."""
        job = access.job(request.user, id)
        steering.cancel(job=job, by=request.user)
        return Response(JobView.of(job))


class RetryJob(APIView):
    @described("retry_job", returns=JobView, status=202)
    def post(self, request: Call, id: int) -> Response:
        """Run a job again that failed or was cancelled."""
        job = access.job(request.user, id, Role.ADMIN)
        steering.retry(job=job, by=request.user)
        return accepted(job)


urlpatterns = [
    path("jobs", Jobs.as_view(), name="jobs"),
    path("jobs/<int:id>", OneJob.as_view(), name="job"),
    path("jobs/<int:id>/cancel", CancelJob.as_view(), name="cancel-job"),
    path("jobs/<int:id>/retry", RetryJob.as_view(), name="retry-job"),
]
