"""The concordance: each occurrence of a phrase, and how it is marked."""

import re
from functools import partial

import msgspec
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.background import jobs
from annotation.domain.browsing import concordance, scanning
from annotation.domain.browsing.concordance import Occurrences
from annotation.fields import from_text
from annotation.models import Job, Layer, Role
from annotation.views.pages import PageRequest, page
from annotation.views.results import PAGE_SIZE, Context, Position, address, show

FITS = {
    "exact": "Marked",
    "within": "In a longer",
    "part": "Partly",
    "none": "Not marked",
    "disputed": "In conflict",
    "open": "Not annotated yet",
}


@page(Role.ADJUDICATOR)
def occurrences(request: PageRequest, layer: Layer) -> HttpResponse:
    return show(request, "concordance", Occurrences, _occurrences)


@page(Role.ADJUDICATOR)
@require_POST
def count_readings(request: PageRequest, layer: Layer) -> HttpResponse:
    asked = from_text(request.GET.dict(), Occurrences)
    params = msgspec.to_builtins(asked)
    job = jobs.start(concordance.count_readings.new(layer=layer, by=request.user, params=params))
    return redirect(address("concordance", layer, asked.as_query(), job=job.id))


def _occurrences(request: PageRequest, asked: Occurrences, at: Position) -> Context:
    layer, size = request.layer, PAGE_SIZE - at.shown
    read = partial(concordance.page, layer, asked, deadline=scanning.Deadline())
    found = read(after=at.resume or at.after, size=size)
    whole = found if at.after == "0" or at.resume else read(size=0)
    readings, share = whole.readings, whole.share
    job = _counting_job(request, asked, at.job)
    if job and job.result:
        readings, share = dict(job.result["readings"]), 1
    query = asked.as_query() | {"job": str(job.id) if job else ""}
    return {
        "rows": [(_on_one_line(line), _in_words(line.reading)) for line in found.lines],
        "after": found.after,
        "share": found.share,
        "job": job,
        "readings": [
            {"url": address("concordance", layer, query, reading=key), "count": count}
            | _in_words(key)
            for key, count in readings.items()
        ],
        "any_reading": address("concordance", layer, query, reading=""),
        "total": sum(readings.values()),
        "count": readings.get(asked.reading, 0) if asked.reading else sum(readings.values()),
        "counting": address("count-readings", layer, asked.as_query()) if share < 1 else "",
    }


def _counting_job(request: PageRequest, asked: Occurrences, pk: int) -> Job | None:
    """The job, if it counts these very occurrences."""
    kind = concordance.count_readings.name
    job = request.layer.jobs.filter(id=pk, kind=kind, by=request.user).first() if pk else None
    counted = job and msgspec.convert(job.params | {"reading": asked.reading}, Occurrences)
    return job if counted == asked else None


def _on_one_line(line: concordance.Line) -> concordance.Line:
    return msgspec.structs.replace(line, context=re.sub(r"\s", " ", line.context))


def _in_words(reading: str) -> dict[str, str]:
    fit, _, label = reading.partition(":")
    return {"key": reading, "fit": FITS[fit], "label": label}


layer_urlpatterns = [
    path("documents/concordance/", occurrences, name="concordance"),
    path("documents/concordance/count/", count_readings, name="count-readings"),
]
