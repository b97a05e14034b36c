"""Import: send files, look at what would come of them, follow the job, read its report."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from annotation.domain.background import jobs
from annotation.domain.importing import imports, undoing, uploads
from annotation.domain.importing.preview import FILES, Preview, are_named_for_splits, preview
from annotation.domain.importing.request import ImportOptions
from annotation.fields import from_text
from annotation.models import Job, Layer, Role, Task
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, Screen, go_to, layer_url, page, paged
from tagging.errors import InputError
from tagging.formats import FORMATS

ENCODINGS = ("utf-8", "utf-16", "cp1252", "latin-1", "cp1250", "cp1251", "shift_jis", "gb18030")
CAUSES = 6
NEXT_STEPS = (
    (Task.State.OPEN, "Start annotating", "annotate"),
    (Task.State.DISPUTED, "Adjudicate", "adjudicate"),
    (Task.State.DONE, "See the documents", "documents"),
)


@page(Role.ADMIN)
def start(request: PageRequest, layer: Layer) -> HttpResponse:
    error = ""
    if request.method == "POST":
        # A browser sends every line end of a text box as CRLF, whatever was typed.
        text = request.POST.get("text", "").replace("\r\n", "\n")
        try:
            upload = uploads.keep([uploads.pasted(text)] if text.strip() else [], by=request.user)
            return go_to("import-preview", layer, upload)
        except InputError as refusal:
            error = str(refusal)
    past = paged(request, imports.history(layer.project), 15)
    titles = [each.title for each in FORMATS.values()]
    return render(request, "imports/start.html", {"past": past, "formats": titles, "error": error})


@page(Role.ADMIN)
def look(request: PageRequest, layer: Layer, upload: str) -> HttpResponse:
    paths = uploads.paths_of(upload, request.user)
    fields = (request.POST or request.GET).dict()
    if not fields and are_named_for_splits(paths):
        fields["split"] = "named"
    context: dict[str, Any] = {
        "files": [each.name for each in paths],
        "fields": fields,
        "formats": FORMATS.values(),
        "encodings": ENCODINGS,
        "layers": layer.project.layers.all(),
    }
    try:
        options = from_text(fields, ImportOptions)
        found, drawn = preview(
            layer.project, paths, replace(options, layer=options.layer or layer.name)
        )
        if not options.layer and found.token_tags and not layer.token_tags:
            found, drawn = preview(layer.project, paths, options)  # tags get a layer of their own
        elif not options.layer:
            options = replace(options, layer=layer.name)
    except InputError as error:
        return render(request, "imports/preview.html", context | {"error": str(error)})
    if request.method == "POST":
        slug = layer.project.slug
        job = imports.new_job(project=slug, paths=paths, options=options, by=request.user)
        return go_to("import-report", layer, jobs.start(job).id)
    titles = {each.name: each.title for each in FORMATS.values()}
    context |= {
        "found": found,
        "drawn": drawn,
        "format": FORMATS.get(found.format),
        "read": [(file, titles.get(file.format)) for file in found.files],
        "read_as": list(
            {file.format: titles[file.format] for file in found.files if file.format}.values()
        ),
        "most_files": FILES,
        "roles": _roles(found, options),
    }
    return render(request, "imports/preview.html", context)


def _roles(found: Preview, options: ImportOptions) -> list[dict[str, str]]:
    return [
        {"name": role, "column": column, "picked": options.columns.get(role, "")}
        for role, column in found.roles.items()
    ]


@page(Role.ADMIN)
def report(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    job = get_object_or_404(imports.history(layer.project), id=id)
    into = layer.project.layers.filter(name__in=(job.result or {}).get("layers", ()))
    remarks = list(imports.remarks(job))
    context = {
        "imported": job,
        "next": None if job.params.get("undone") else _next_step(into.first()),
        "undo": undoing.undo_import.latest(layer.project.jobs, params__import=id),
        "remarks": paged(request, remarks),
        "causes": imports.commonest(remarks, CAUSES) if len(remarks) > 2 * CAUSES else [],
        "upload": uploads.holding(job.params["paths"], request.user),
        "into": into,
        "kept": list((job.result or {}).get("kept", {}).items()),
        "again": urlencode(_as_fields(job.params["options"])),
        "stopped": job.state in Job.ENDED_SHORT,
    }
    return render(request, "imports/report.html", context)


def _next_step(layer: Layer | None) -> tuple[str, str] | None:
    """The title and address of the screen where a layer's documents are waiting."""
    if layer is None:
        return None
    if not layer.label_set.active:
        return "Add labels", layer_url("settings", layer)
    for state, title, screen in NEXT_STEPS:
        if layer.tasks.filter(state=state).exists():
            return title, layer_url(screen, layer)
    return None


def _as_fields(options: dict[str, Any]) -> dict[str, Any]:
    columns = {f"columns.{role}": column for role, column in options.get("columns", {}).items()}
    return columns | {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in options.items()
        if name not in ("columns", "dry_run")
    }


@page(Role.ADMIN)
@require_POST
def undo(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    job = get_object_or_404(imports.history(layer.project), id=id)
    with refusals(request):
        jobs.start(undoing.new_job(imported=job, by=request.user))
    return go_to("import-report", layer, id)


layer_urlpatterns = [
    path("import/", start, name="import"),
    path("import/uploads/<str:upload>/", look, name="import-preview"),
    path("import/<int:id>/", report, name="import-report"),
    path("import/<int:id>/undo", undo, name="import-undo"),
]
SCREENS = [Screen("Import", "import", Role.ADMIN, 80)]
