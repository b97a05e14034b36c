"""The Export screen's splits, with the leakage report."""

from typing import Any

from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.annotating.tasks import ids_by_name
from annotation.domain.background import jobs
from annotation.domain.exporting import leaks, splits
from annotation.domain.exporting.splits import SplitOptions
from annotation.fields import posted
from annotation.models import Layer, Role
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, go_to, page

EXAMPLES = 15


@page(Role.ADMIN)
def show(request: PageRequest, layer: Layer) -> HttpResponse:
    project = layer.project
    if request.method == "POST":
        with refusals(request):
            options = posted(request, SplitOptions)
            jobs.start(splits.new_job(project=project, options=options, by=request.user))
        return go_to("splits", layer)
    counts, made = splits.counts(project), splits.last_made(project)
    latest, running = leaks.reports(layer)
    is_split = bool(counts["dev"] or counts["test"])
    report = latest.result if latest and is_split else None
    context: dict[str, Any] = {
        "counts": counts,
        "unsplit": counts[""],
        "is_split": is_split,
        "made": made,
        "options": made.options if made else SplitOptions(),
        "splitting": splits.split_project.latest(project.jobs),
        "latest": latest,
        "running": running,
        "stale": is_split and leaks.is_stale(layer, latest),
        "report": report,
    }
    if report:
        periods = report["time"]["periods"]
        context["periods"] = [(name, periods[name]) for name in splits.NAMES if name in periods]
        context["seen"] = sorted(report["entities"]["labels"].items())
        context["copies"] = _copies(layer, report)
    return render(request, "exports/splits.html", context)


def _copies(layer: Layer, report: dict[str, Any]) -> list[dict[str, Any]]:
    kinds = ("duplicates", "near_duplicates")
    copies = [copy for kind in kinds for copy in report[kind]["examples"][:EXAMPLES]]
    tasks = ids_by_name(layer, [copy[side] for copy in copies for side in ("id", "other")])
    documents = layer.project.documents.filter(external_id__in=[copy["id"] for copy in copies])
    texts = dict(documents.values_list("external_id", Left("text", 100)))
    return [
        copy
        | {"task": tasks.get(copy["id"]), "other_task": tasks.get(copy["other"])}
        | {"text": texts.get(copy["id"], "")}
        for copy in copies
    ]


@page(Role.ADMIN)
@require_POST
def check_leakage(request: PageRequest, layer: Layer) -> HttpResponse:
    jobs.start(leaks.report_leakage.new(layer=layer, by=request.user))
    return go_to("splits", layer)


layer_urlpatterns = [
    path("export/splits/", show, name="splits"),
    path("export/splits/leakage", check_leakage, name="check-leakage"),
]
