"""Removing a document or a project for good."""

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.domain.identity import access
from annotation.domain.operating import erasing
from annotation.models import Role, Task


class Confirmation(msgspec.Struct, forbid_unknown_fields=True):
    confirm: str


class EraseDocument(APIView):
    @described("erase_document", body=Confirmation, returns=JobView, status=202)
    def post(self, request: Call, id: int) -> Response:
        """Erase the task's document from every layer, for good. `confirm` is the document's id.

        The job's result names the releases and taggers that held it, which are withdrawn.
        """
        document = get_object_or_404(Task, id=id).document
        access.require(request.user, document.project_id, Role.ADMIN)
        typed = body(request, Confirmation).confirm
        return started(erasing.erasure(document=document, confirm=typed, by=request.user))


class DeleteProject(APIView):
    @described("delete_project", body=Confirmation, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Delete a project with all that it holds, for good. `confirm` is its name."""
        project = access.project(request.user, slug, Role.ADMIN)
        by, typed = access.require_admin(request.user), body(request, Confirmation).confirm
        return started(erasing.deletion(project=project, confirm=typed, by=by))


urlpatterns = [
    path("tasks/<int:id>/erase", EraseDocument.as_view(), name="erase-document"),
    path("projects/<str:slug>/delete", DeleteProject.as_view(), name="delete-project"),
]
