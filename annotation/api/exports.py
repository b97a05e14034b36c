"""Exporting: saying beforehand what a format cannot express, the job, and its file."""

from django.http import FileResponse, Http404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call, layer_and_body
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted, started
from annotation.domain.actions import log
from annotation.domain.exporting import exports
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import access
from annotation.models import Role


class Exports(APIView):
    @described("export_layer", body=ExportOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Export a layer. When the job is done, its file is at jobs/{id}/download for a week."""
        layer, options = layer_and_body(request, slug, Role.ADMIN, ExportOptions)
        return started(exports.new_job(layer=layer, options=options, by=request.user))


class ExportCheck(APIView):
    @described("check_export", body=ExportOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """A job whose result is the report that this export would give. It may be done already."""
        layer, options = layer_and_body(request, slug, Role.ADMIN, ExportOptions)
        job = exports.check(layer=layer, options=options, by=request.user)
        return accepted(job)


class Download(APIView):
    @described("download_export", returns=bytes)
    def get(self, request: Call, id: int) -> FileResponse:
        """The file of a finished export."""
        job = access.job(request.user, id, Role.ADMIN)
        if (file := exports.file_of(job)) is None:
            raise Http404
        log("export:downloaded", by=request.user, project=job.project, job=job.id)
        return FileResponse(file.open("rb"), as_attachment=True)


urlpatterns = [
    path("projects/<str:slug>/exports", Exports.as_view(), name="exports"),
    path("projects/<str:slug>/exports/check", ExportCheck.as_view(), name="export-check"),
    path("jobs/<int:id>/download", Download.as_view(), name="download"),
]
