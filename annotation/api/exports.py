from django.http import FileResponse, Http404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain import access, exports, layers
from annotation.domain.actions import log
from annotation.domain.exports import ExportOptions
from annotation.models import Job, Role


class Exports(APIView):
    @described("export_layer", body=ExportOptions, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Export a layer. When the job is done, its file is at jobs/{id}/download."""
        project = access.project(request.user, slug, Role.ADMIN)
        options = body(request, ExportOptions)
        layer = layers.find(project, options.layer)
        by = access.person(request.user)
        return accepted(exports.new_job(layer=layer, options=options, by=by))


class Download(APIView):
    @described("download_export", returns=bytes)
    def get(self, request: Request, id: int) -> FileResponse:
        """The file of a finished export."""
        job = access.job(request.user, id)
        if job.kind != exports.export_layer.name or job.state != Job.State.DONE:
            raise Http404
        access.require(request.user, job.project_id or 0, Role.ADMIN)
        file = exports.file_of(job)
        if not file.is_file():
            raise Http404
        log("export:downloaded", by=access.person(request.user), project=job.project, job=job.id)
        return FileResponse(file.open("rb"), as_attachment=True)


urlpatterns = [
    path("projects/<str:slug>/exports", Exports.as_view(), name="exports"),
    path("jobs/<int:id>/download", Download.as_view(), name="download"),
]
