"""Exporting: saying beforehand what a format cannot express, the job, and its file."""

from django.http import FileResponse, Http404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain.actions import log
from annotation.domain.exporting import exports
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import access
from annotation.models import Role


class Exports(APIView):
    @described("export_layer", body=ExportOptions, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Export a layer. When the job is done, its file is at jobs/{id}/download for a week."""
        access.project(request.user, slug, Role.ADMIN)
        options = body(request, ExportOptions)
        layer = access.layer(request.user, slug, options.layer, Role.ADMIN)
        by = access.person(request.user)
        return accepted(exports.new_job(layer=layer, options=options, by=by))


class ExportCheck(APIView):
    @described("check_export", body=ExportOptions, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """A job whose result is the report that this export would give. It may be done already."""
        access.project(request.user, slug, Role.ADMIN)
        options = body(request, ExportOptions)
        layer = access.layer(request.user, slug, options.layer, Role.ADMIN)
        job = exports.check(layer=layer, options=options, by=access.person(request.user))
        return Response(JobView.of(job), 202)


class Download(APIView):
    @described("download_export", returns=bytes)
    def get(self, request: Request, id: int) -> FileResponse:
        """The file of a finished export."""
        job = access.job(request.user, id)
        access.require(request.user, job.project_id or 0, Role.ADMIN)
        if (file := exports.file_of(job)) is None:
            raise Http404
        log("export:downloaded", by=access.person(request.user), project=job.project, job=job.id)
        return FileResponse(file.open("rb"), as_attachment=True)


urlpatterns = [
    path("projects/<str:slug>/exports", Exports.as_view(), name="exports"),
    path("projects/<str:slug>/exports/check", ExportCheck.as_view(), name="export-check"),
    path("jobs/<int:id>/download", Download.as_view(), name="download"),
]
