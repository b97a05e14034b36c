"""Looking after an installation: its jobs, its audit log, and removing things for good."""

from datetime import datetime
from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.api.paging import Page, Paged, page_of, paged
from annotation.domain.background import retrying
from annotation.domain.identity import access
from annotation.domain.operating import audit, erasing
from annotation.models import Action, Job, Role, Task


class Confirmation(msgspec.Struct, forbid_unknown_fields=True):
    confirm: str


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
        whose = (job.project.slug if job.project else None, job.by.username if job.by else None)
        times = (job.created, job.finished)
        return cls(job.id, job.title, *whose, job.state, job.progress, job.error, *times)


class AuditEntry(msgspec.Struct):
    id: int
    time: datetime
    verb: str
    by: str | None
    project: str | None
    layer: str | None
    task: int | None
    details: dict[str, Any]

    @classmethod
    def of(cls, action: Action) -> "AuditEntry":
        return cls(
            action.id,
            action.time,
            action.verb,
            action.by.username if action.by else None,
            action.project.slug if action.project else None,
            action.layer.name if action.layer else None,
            action.task_id,
            audit.details(action),
        )


class Jobs(APIView):
    @described("list_jobs", query=paged("JobQuery", audit.JobFilter), returns=Page[ListedJob])
    def get(self, request: Request) -> Response:
        """The jobs of the projects that you are an admin of, the newest first."""
        rows = audit.jobs_for(access.person(request.user), query(request, audit.JobFilter))
        asked = query(request, Paged)
        return Response(page_of(request, rows, asked, lambda page: [*map(ListedJob.of, page)]))


class RetryJob(APIView):
    @described("retry_job", returns=JobView, status=202)
    def post(self, request: Request, id: int) -> Response:
        """Run a job again that failed or was cancelled."""
        job = access.job(request.user, id)
        retrying.retry(job=job, by=access.person(request.user))
        return Response(JobView.of(job), 202)


class Audit(APIView):
    @described("audit", query=paged("AuditQuery", audit.AuditFilter), returns=Page[AuditEntry])
    def get(self, request: Request) -> Response:
        """Who did and downloaded what in the projects that you are an admin of, newest first."""
        rows = audit.actions_for(access.person(request.user), query(request, audit.AuditFilter))
        asked = query(request, Paged)
        return Response(page_of(request, rows, asked, lambda page: [*map(AuditEntry.of, page)]))


class EraseDocument(APIView):
    @described("erase_document", body=Confirmation, returns=JobView, status=202)
    def post(self, request: Request, id: int) -> Response:
        """Erase the task's document from every layer, for good. `confirm` is the document's id.

        The job's result names the releases and taggers that held it, which are withdrawn.
        """
        document = get_object_or_404(Task, id=id).document
        access.require(request.user, document.project_id, Role.ADMIN)
        typed, by = body(request, Confirmation).confirm, access.person(request.user)
        return accepted(erasing.erasure(document=document, confirm=typed, by=by))


class DeleteProject(APIView):
    @described("delete_project", body=Confirmation, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Delete a project with all that it holds, for good. `confirm` is its name."""
        project = access.project(request.user, slug, Role.ADMIN)
        by, typed = access.require_admin(request.user), body(request, Confirmation).confirm
        return accepted(erasing.deletion(project=project, confirm=typed, by=by))


urlpatterns = [
    path("jobs", Jobs.as_view(), name="jobs"),
    path("jobs/<int:id>/retry", RetryJob.as_view(), name="retry-job"),
    path("audit", Audit.as_view(), name="audit"),
    path("tasks/<int:id>/erase", EraseDocument.as_view(), name="erase-document"),
    path("projects/<str:slug>/delete", DeleteProject.as_view(), name="delete-project"),
]
