"""Export: choose a format, see beforehand what it cannot express, download or release it."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from msgspec.structs import replace

from annotation.domain.annotating.tasks import ids_by_name
from annotation.domain.background import jobs
from annotation.domain.browsing.filters import Filters
from annotation.domain.exporting import exports, releases, splits
from annotation.domain.exporting.selection import ExportOptions, usual_format
from annotation.domain.taggers import systems
from annotation.fields import from_text, query
from annotation.models import Job, Layer, Role
from annotation.views.pages import PageRequest, Screen, go_to, is_fragment, page, paged
from tagging.errors import InputError
from tagging.formats import FORMATS
from tagging.schemes import SCHEMES

SPLITS = ("train", "dev", "test")
OWN_FIELDS = set(ExportOptions.__struct_fields__) - {"layer", "filters"}


class Following(msgspec.Struct):
    follow: int = 0  # the check whose progress the page asks for


@page(Role.ADMIN)
def choose(request: PageRequest, layer: Layer) -> HttpResponse:
    sent = (request.POST or request.GET).dict()
    fields = _applicable(sent, layer)
    filtered = {name: sent[name] for name in Filters.__struct_encode_fields__ if sent.get(name)}
    if filtered.get("split") in SPLITS:  # the form has a field for these
        del filtered["split"]
    format = FORMATS[fields["format"]]
    context: dict[str, Any] = {"fields": fields, "format": format}
    if is_fragment(request) and (followed := query(request, Following).follow):
        job = exports.checks(layer, request.user).filter(id=followed).first()
        context |= {"job": job, **outcome(request, layer, (job and job.result) or {})}
        return render(request, "exports/check.html", context)
    try:
        options = replace(from_text(fields, ExportOptions), filters=from_text(filtered, Filters))
        if request.method == "POST":
            return _start(request, layer, options)
        job = exports.check(layer=layer, options=options, by=request.user)
        context |= {"job": job, **outcome(request, layer, job.result or {})}
    except InputError as error:
        context["error"] = str(error)
    context |= {
        "formats": [each for each in FORMATS.values() if each.writes],
        "holds": format.module.Writer.holds,
        "masks": format.module.Writer.masks,
        "schemes": SCHEMES,
        "sources": systems.annotators(layer),
        "carried": list((fields | filtered).items()),
        "filtered": list(filtered.items()),
        "unfiltered": urlencode(fields),
        "empty": not layer.tasks.exists(),
        "past": exports.history(layer)[:5],
    }
    return render(request, "exports/choose.html", context)


def _applicable(sent: Mapping[str, str], layer: Layer) -> dict[str, str]:
    """The fields that were sent, less those left over from another format."""
    fields = {name: value for name, value in sent.items() if name in OWN_FIELDS and value}
    if fields.get("format") not in [name for name in FORMATS if FORMATS[name].writes]:
        fields["format"] = usual_format(layer)
    format = FORMATS[fields["format"]]
    applies = {
        "split": sent.get("split") in SPLITS,
        "scheme": format.schemes and not layer.token_tags,
        "overlaps": "overlaps" not in format.module.Writer.holds,
        "unknown": format.by_token
        and (format.name, sent.get("unknown")) != ("spacy", "drop-sentence"),
        "tokenizer": format.name == "huggingface",
        "subwords": format.name == "huggingface" and "tokenizer" in fields,
    }
    return {name: value for name, value in fields.items() if applies.get(name, True)}


def _start(request: PageRequest, layer: Layer, options: ExportOptions) -> HttpResponse:
    exports.drop_checks(layer, request.user)
    if request.POST.get("do") == "release":
        name = request.POST.get("name", "").strip()
        jobs.start(releases.new_job(layer=layer, name=name, options=options, by=request.user))
        return go_to("releases", layer)
    job = jobs.start(exports.new_job(layer=layer, options=options, by=request.user))
    return go_to("exported", layer, job.id)


@page(Role.ADMIN)
def exported(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    job: Job = get_object_or_404(exports.history(layer), id=id)
    context = {
        "job": job,
        "file": exports.file_of(job),
        **outcome(request, layer, job.result or {}),
    }
    return render(request, "exports/exported.html", context)


def outcome(request: PageRequest, layer: Layer, report: Mapping[str, Any]) -> dict[str, Any]:
    """What `exports/remarks.html` and `exports/outcome.html` show of a report."""
    remarks = [(what, each) for what in ("rejected", "adjusted") for each in report.get(what, ())]
    shown = paged(request, remarks, 20)
    tasks = ids_by_name(layer, [remark["id"] for _, remark in shown])
    waiting = report.get("waiting", {})
    return {
        "report": report,
        "lost": list(report.get("lost", {}).items()),
        "remarks": shown,
        "rows": [
            remark | {"what": what, "task": tasks.get(remark["id"])} for what, remark in shown
        ],
        "disputed": any(states.get("disputed") for states in waiting.values()),
        "waiting": [(split, waiting[split]) for split in splits.NAMES if split in waiting],
    }


layer_urlpatterns = [
    path("export/", choose, name="export"),
    path("export/<int:id>/", exported, name="exported"),
]
SCREENS = [Screen("Export", "export", Role.ADMIN, 90)]
