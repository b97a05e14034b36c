"""Following a job."""

from typing import Any

import msgspec
from django.urls import path, reverse
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.description import described
from annotation.domain.background import jobs
from annotation.domain.identity import access
from annotation.models import Job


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


def accepted(job: Job) -> Response:
    """Start a job, and answer with it."""
    jobs.start(job)
    return Response(JobView.of(job), 202, headers={"Location": reverse("api:job", args=[job.id])})


class OneJob(APIView):
    @described("get_job", returns=JobView)
    def get(self, request: Request, id: int) -> Response:
        """A job's state (queued, running, done, failed or cancelled), progress and result."""
        return Response(JobView.of(access.job(request.user, id)))


class CancelJob(APIView):
    @described("cancel_job", returns=JobView)
    def post(self, request: Request, id: int) -> Response:
        """Stop a job. What it has finished stays."""
        job = access.job(request.user, id)
        jobs.cancel(job)
        return Response(JobView.of(job))


urlpatterns = [
    path("jobs/<int:id>", OneJob.as_view(), name="job"),
    path("jobs/<int:id>/cancel", CancelJob.as_view(), name="cancel-job"),
]
