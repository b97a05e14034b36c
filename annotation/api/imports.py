"""Importing: sending files, previewing them, the job's report, and undoing it."""

import io
from datetime import datetime
from pathlib import Path

import msgspec
from django.http import FileResponse, Http404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_of
from annotation.domain.actions import log
from annotation.domain.identity import access
from annotation.domain.importing import imports, undoing, uploads
from annotation.domain.importing.preview import Preview, preview
from annotation.domain.importing.request import ImportOptions
from annotation.fields import narrowed
from annotation.models import Job, Role
from tagging.errors import InputError


class UploadFields(msgspec.Struct):
    upload: str | None = None  # an earlier one to add to
    paths: str = "[]"  # JSON: each file's path inside its folder, in the order of the files


class UploadView(msgspec.Struct):
    upload: str


class ImportRequest(ImportOptions, frozen=True):
    """It takes `upload`, `text` or the files sent. A form picks a column as `columns.ROLE`."""

    upload: str | None = None
    text: str | None = None


class ImportView(msgspec.Struct):
    id: int  # of its job
    files: list[str]
    state: str
    by: str | None
    created: datetime
    counts: dict[str, int]
    undone: bool

    @classmethod
    def of(cls, job: Job) -> "ImportView":
        params, by = job.params, job.by.username if job.by else None
        counts, undone = params.get("got", {}), params.get("undone", False)
        return cls(job.id, params["files"], job.state, by, job.created, counts, undone)


class Uploads(APIView):
    @described("upload_files", body=UploadFields, files=True, returns=UploadView, status=201)
    def post(self, request: Call, slug: str) -> Response:
        """Send files ahead, to preview and then import. An upload is kept for a day."""
        access.project(request.user, slug, Role.ADMIN)
        fields = body(request, UploadFields)
        files = _files(request)
        try:
            paths = msgspec.json.decode(fields.paths, type=list[str])
            named = list(zip(paths, (file for _, file in files), strict=True)) if paths else files
        except (msgspec.DecodeError, ValueError):
            raise InputError("`paths` must be a JSON list with a path for each file.") from None
        upload = uploads.keep(named, by=request.user, upload=fields.upload)
        return Response(UploadView(upload), 201)


class Imports(APIView):
    @described("list_imports", returns=Page[ImportView])
    def get(self, request: Call, slug: str) -> Response:
        """The project's imports, the newest first. Each one's full report is its job's result."""
        found = imports.history(access.project(request.user, slug, Role.ADMIN))
        return Response(page_of(request, found, ImportView.of))

    @described("import_files", body=ImportRequest, files=True, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Import files. For an admin of the installation, this makes the project if need be."""
        if not request.user.is_admin:
            access.project(request.user, slug, Role.ADMIN)
        paths, options = _asked(request)
        return started(imports.new_job(project=slug, paths=paths, options=options, by=request.user))


class ImportPreview(APIView):
    @described("preview_import", body=ImportRequest, files=True, returns=Preview)
    def post(self, request: Call, slug: str) -> Response:
        """The format and columns found, and what an import would make of the first records."""
        project = access.project(request.user, slug, Role.ADMIN)
        return Response(preview(project, *_asked(request))[0])


class ImportReport(APIView):
    @described("download_import_report", returns=bytes)
    def get(self, request: Call, id: int) -> FileResponse:
        """Every rejected and adjusted record, as CSV."""
        job = _import(request, id)
        log("report:downloaded", by=request.user, project=job.project, job=id)
        sheet = io.BytesIO(imports.report_as_csv(job))
        return FileResponse(sheet, as_attachment=True, filename=f"import-{id}-report.csv")


class UndoImport(APIView):
    @described("undo_import", returns=JobView, status=202)
    def post(self, request: Call, id: int) -> Response:
        """Take out all that an import added. 409 if anyone has worked on it since."""
        return started(undoing.new_job(imported=_import(request, id), by=request.user))


def _import(request: Call, pk: int) -> Job:
    job = access.job(request.user, pk, Role.ADMIN)
    if job.kind != imports.import_files.name:
        raise Http404
    return job


def _files(request: Call) -> list[tuple[str, uploads.Content]]:
    return [(file.name or "file", file) for _, sent in request.FILES.lists() for file in sent]


def _asked(request: Call) -> tuple[list[Path], ImportOptions]:
    asked = body(request, ImportRequest)
    asked = msgspec.structs.replace(asked, layer=asked.layer or request.GET.get("layer") or None)
    files = _files(request) + ([uploads.pasted(asked.text)] if asked.text else [])
    if not (files or asked.upload):
        raise InputError(
            "Send files as multipart/form-data, or `text`, or the name of an `upload`."
        )
    upload = uploads.keep(files, by=request.user, upload=asked.upload)
    return uploads.paths_of(upload, request.user), narrowed(asked, ImportOptions)


urlpatterns = [
    path("projects/<str:slug>/uploads", Uploads.as_view(), name="uploads"),
    path("projects/<str:slug>/imports", Imports.as_view(), name="imports"),
    path("projects/<str:slug>/imports/preview", ImportPreview.as_view(), name="import-preview"),
    path("imports/<int:id>/report", ImportReport.as_view(), name="import-report"),
    path("imports/<int:id>/undo", UndoImport.as_view(), name="import-undo"),
]
