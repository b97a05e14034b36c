"""Releases."""

from datetime import datetime
from typing import Any

import msgspec
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call, layer_and_body
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_of
from annotation.domain.actions import log
from annotation.domain.exporting import releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import access
from annotation.fields import narrowed
from annotation.models import Release, Role


class ReleaseRequest(ExportOptions, frozen=True, kw_only=True):
    name: str


class ReleaseView(msgspec.Struct):
    id: int
    name: str
    layer: str
    created: datetime
    manifest: dict[str, Any]  # in a list, without its lists of documents and files

    @classmethod
    def of(cls, release: Release, *, whole: bool = False) -> "ReleaseView":
        manifest = releases.manifest_of(release) if whole else release.manifest
        return cls(release.id, release.name, release.layer.name, release.created, manifest)


class Releases(APIView):
    @described("list_releases", returns=Page[ReleaseView])
    def get(self, request: Call, slug: str) -> Response:
        """The releases of all the project's layers, the newest first."""
        project = access.project(request.user, slug, Role.ADMIN)
        found = Release.objects.filter(layer__project=project).select_related("layer")
        return Response(page_of(request, found.order_by("-id"), ReleaseView.of))

    @described("make_release", body=ReleaseRequest, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Freeze an export under a new name. The job's result is its id and its manifest."""
        layer, asked = layer_and_body(request, slug, Role.ADMIN, ReleaseRequest)
        options = narrowed(asked, ExportOptions)
        job = releases.new_job(layer=layer, name=asked.name, options=options, by=request.user)
        return started(job)


class OneRelease(APIView):
    @described("get_release", returns=ReleaseView)
    def get(self, request: Call, id: int) -> Response:
        """A release with its whole manifest."""
        return Response(ReleaseView.of(_release(request, id), whole=True))


class ReleaseDownload(APIView):
    @described("download_release", returns=bytes)
    def get(self, request: Call, id: int) -> FileResponse:
        """A zip of its data, manifest and dataset card, with the same bytes every time."""
        release = _release(request, id)
        archive, project = releases.archive_of(release), release.layer.project
        log("release:downloaded", by=request.user, project=project, release=id, name=release.name)
        name = f"{project.slug}-{release.layer.name}-{release.name}.zip"
        return FileResponse(archive.open("rb"), as_attachment=True, filename=name)


def _release(request: Call, pk: int) -> Release:
    release = get_object_or_404(Release.objects.select_related("layer"), id=pk)
    access.require(request.user, release.layer.project_id, Role.ADMIN)
    return release


urlpatterns = [
    path("projects/<str:slug>/releases", Releases.as_view(), name="releases"),
    path("releases/<int:id>", OneRelease.as_view(), name="release"),
    path("releases/<int:id>/download", ReleaseDownload.as_view(), name="release-download"),
]
