"""The Taggers screen's evaluations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.domain.annotating.tasks import ids_by_name
from annotation.domain.background import jobs
from annotation.domain.taggers import evaluation, systems, versions
from annotation.domain.taggers.evaluation import EvaluationOptions
from annotation.fields import posted
from annotation.models import Job, Layer, Role, TaggerVersion
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, go_to, page, paged
from annotation.views.quality import heat_of
from tagging.taggers import TAGGERS

MATRIX = 18  # labels, the most confused
SPLITS = {
    "test": "Test",
    "dev": "Dev",
    "held-out": "The loop's held-out groups",
    "train": "Train",
    "unsplit": "Documents with no split",
    "all": "All finished documents",
}


@page(Role.ADMIN)
def listing(request: PageRequest, layer: Layer) -> HttpResponse:
    asked = request.POST if request.method == "POST" else request.GET
    if request.method == "POST":
        with refusals(request):
            chosen = posted(request, EvaluationOptions)
            job = jobs.start(evaluation.new_job(layer=layer, chosen=chosen, by=request.user))
            return go_to("evaluation", layer, job.id)
    has_test = layer.project.documents.filter(split="test").exists()
    used = versions.in_use(layer)
    usual = {"tagger": used.name if used else "crf", "split": "test" if has_test else "held-out"}
    context = {
        "page": paged(request, evaluation.latest(layer), 20),
        "choices": _choices(layer),
        "splits": SPLITS,
        "releases": layer.releases.order_by("-id").values_list("name", flat=True),
        "asked": usual | asked.dict(),
    }
    return render(request, "taggers/evaluations.html", context)


def _choices(layer: Layer) -> dict[str, list[str]]:
    rows = list(versions.of_layer(layer).values_list("name", "tagger", "kept"))
    trained = {tagger for _, tagger, kept in rows if kept}
    return {
        "Versions": [name for name, _, kept in rows if kept],
        "Imported predictions": [
            name for name, tagger, _ in rows if tagger == TaggerVersion.IMPORTED
        ],
        "To be trained first": [
            name
            for name, kind in TAGGERS.items()
            if kind.needs_gold and kind.available and name not in trained
        ],
        "Annotators": systems.annotators(layer),
    }


@page(Role.ADMIN)
def one(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    job = get_object_or_404(layer.jobs, id=id, kind=evaluation.evaluate.name)
    context: dict[str, Any] = {"job": job, "split": SPLITS[job.params["split"]]}
    if job.state == Job.State.DONE and (report := job.result):
        examples = [each for kind in report["errors"].values() for each in kind["examples"]]
        tasks = ids_by_name(layer, [each["id"] for each in examples])
        for each in examples:
            each["task"] = tasks.get(each["id"])
            each["context"] = each["before"] + each["text"] + each["after"]
            each["offset"] = each["start"] - len(each["before"])
        context |= {
            "report": report,
            "labels": sorted(report["labels"].items()),
            "errors": [
                (kind, report["errors"][kind])
                for kind in ("boundary", "label", "missed", "spurious")
            ],
            "curve": [versions.Point(report["name"], **point) for point in report["curve"]],
            "matrix": _matrix(report["confusion"]),
        }
    return render(request, "taggers/evaluation.html", context)


def _matrix(cells: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Gold in rows and predictions in columns. The last of each is for no span."""
    counts = {(cell["gold"], cell["predicted"]): cell["count"] for cell in cells}
    mistakes = {pair: count for pair, count in counts.items() if pair[0] != pair[1]}
    confused: Counter[str] = Counter()
    for pair in counts:
        confused.update({name: mistakes.get(pair, 0) for name in pair if name})
    names = [*sorted(name for name, _ in confused.most_common(MATRIX)), None]
    most = max(mistakes.values(), default=1)

    def cell(pair: tuple[str | None, str | None]) -> dict[str, Any]:
        heat = heat_of(mistakes.get(pair, 0), most)
        return {"count": counts.get(pair), "heat": heat, "diagonal": pair[0] == pair[1]}

    rows = [(gold, [cell((gold, found)) for found in names]) for gold in names]
    return {"names": names, "rows": rows, "left_out": len(confused) + 1 - len(names)}


layer_urlpatterns = [
    path("taggers/evaluations/", listing, name="evaluations"),
    path("taggers/evaluations/<int:id>/", one, name="evaluation"),
]
