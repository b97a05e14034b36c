"""Documents: the search and the concordance, which share their filters and their paging."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.background import jobs
from annotation.domain.browsing import concordance, scanning, search
from annotation.domain.browsing.concordance import Occurrences, Place
from annotation.domain.browsing.filters import NO_SPLIT, Filters
from annotation.domain.importing import imports
from annotation.domain.quality import progress
from annotation.fields import from_text
from annotation.models import Job, Layer, Role
from annotation.views.pages import PageRequest, Screen, is_fragment, layer_url, page
from tagging.errors import InputError, shorten

PAGE_SIZE = 30
IMPORTS_OFFERED = 30
TRAIL = 20  # pages that "Previous" can go back through
STATES = {
    "open": "To annotate",
    "disputed": "In conflict",
    "review": "To review",
    "done": "Finished",
}
SPLITS = {"train": "train", "dev": "dev", "test": "test", "held": "held", NO_SPLIT: "no split"}
FITS = {
    "exact": "Marked",
    "within": "In a longer",
    "part": "Partly",
    "none": "Not marked",
    "disputed": "In conflict",
    "open": "Not annotated yet",
}

F = TypeVar("F", bound=Filters)
Context = dict[str, Any]


class Position(msgspec.Struct):
    """Where in a result a request is."""

    after: Place = "0"
    trail: str = ""  # where the pages before began
    # A page that one request could not fill is continued by the next, from `resume`.
    resume: Place | None = None
    shown: Annotated[int, msgspec.Meta(ge=0, lt=PAGE_SIZE)] = 0
    counted: int | None = None  # so far, when the request only goes on counting
    job: Annotated[int, msgspec.Meta(ge=0, le=2**62)] = 0  # that counts the readings


@page(Role.ADJUDICATOR)
def documents(request: PageRequest, layer: Layer) -> HttpResponse:
    return _show(request, "documents", Filters, _documents)


@page(Role.ADJUDICATOR)
def occurrences(request: PageRequest, layer: Layer) -> HttpResponse:
    return _show(request, "concordance", Occurrences, _occurrences)


@page(Role.ADJUDICATOR)
@require_POST
def count_readings(request: PageRequest, layer: Layer) -> HttpResponse:
    asked = from_text(request.GET.dict(), Occurrences)
    params = msgspec.to_builtins(asked)
    job = jobs.start(concordance.count_readings.new(layer=layer, by=request.user, params=params))
    return redirect(address("concordance", layer, asked.as_query(), job=job.id))


def address(name: str, layer: Layer, query: Mapping[str, Any], **more: Any) -> str:
    fields = {key: value for key, value in {**query, **more}.items() if value not in ("", None)}
    return layer_url(name, layer) + "?" * bool(fields) + urlencode(fields)


def _show(
    request: PageRequest,
    tab: str,
    shape: type[F],
    read: Callable[[PageRequest, F, Position], Context],
) -> HttpResponse:
    layer, fields = request.layer, request.GET.dict()
    context: Context = {"tab": tab, "fields": fields, "is_admin": request.role == Role.ADMIN}
    try:
        asked, at = from_text(fields, shape), from_text(fields, Position)
        context |= {"asked": asked, "query": asked.as_query()} | read(request, asked, at)
    except InputError as error:
        context["problem"] = str(error)
    else:
        if at.counted is not None:
            return render(request, "documents/count.html", context)
        context |= _paging(layer, tab, asked, at, len(context["rows"]), context["after"])
        if at.resume:
            return render(request, f"documents/{tab}_rows.html", context)
        context["bulk_url"] = address("bulk-changes", layer, asked.as_query())
    batches = list(layer.batches.values_list("name", flat=True))
    context |= {"labels": layer.label_set.active, "batches": batches}
    if is_fragment(request):
        response = render(request, "documents/results.html", context)
        response["HX-Replace-Url"] = address(tab, layer, fields)
        return response
    context["choices"] = _choices(layer, batches, fields)
    return render(
        request, "documents/page.html", context, status=400 if "problem" in context else 200
    )


def _choices(layer: Layer, batches: list[str], fields: Mapping[str, str]) -> Context:
    """What each list offers. It includes what the address asks for, so the form cannot lose it."""
    people = activity.people if (activity := progress.activity(layer)) else []
    newest = imports.history(layer.project).values_list("id", "created", "params")[:IMPORTS_OFFERED]
    names = {
        "label": [label.name for label in layer.label_set.current],
        "annotator": sorted(each.name for each in people if each.annotations),
        "batch": batches,
    }
    offered = {field: dict(zip(each, each, strict=True)) for field, each in names.items()}
    offered |= {"state": dict(STATES), "split": dict(SPLITS)}
    offered["import"] = {
        str(pk): f"{shorten(', '.join(params['files']), 40)} ({time:%d %b})"
        for pk, time, params in newest
        if not params.get("undone")
    }
    for field, choices in offered.items():
        if chosen := fields.get(field):
            choices.setdefault(chosen, chosen)
    return {field: list(choices.items()) for field, choices in offered.items()}


def _documents(request: PageRequest, filters: Filters, at: Position) -> Context:
    layer, after = request.layer, int((at.resume or at.after).partition(".")[0])
    size = PAGE_SIZE - at.shown if at.counted is None else 0
    found = search.find(layer, filters, after=after, size=size)
    # A later page has not seen those before it, so it counts afresh.
    from_start = not after or at.counted is not None
    count = (at.counted or 0) + found.count if from_start else 0
    resume = found.reached if from_start else 0
    counting = address("documents", layer, filters.as_query(), counted=count, resume=resume)
    return {
        "rows": [(row, STATES[row.state]) for row in search.rows(layer, filters, found.ids)],
        "after": found.after,
        "share": found.share,
        "count": count,
        "counting": counting if found.share < 1 or not from_start else "",
    }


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


def _paging(
    layer: Layer, tab: str, asked: Filters, at: Position, rows: int, after: int | str | None
) -> Context:
    def link(**more: Any) -> str:
        return address(tab, layer, asked.as_query(), job=at.job or None, **more)

    shown, trail = at.shown + rows, at.trail.split()
    if after is not None and shown < PAGE_SIZE:
        return {
            "shown": shown,
            "resume": link(after=at.after, trail=at.trail, resume=after, shown=shown),
        }
    links: Context = {"shown": shown, "first": at.after != "0" and link()}
    if trail:
        links["previous"] = link(after=trail[-1], trail=" ".join(trail[:-1]))
    if after is not None:
        links["next"] = link(after=after, trail=" ".join([*trail, at.after][-TRAIL:]))
    return links


layer_urlpatterns = [
    path("documents/", documents, name="documents"),
    path("documents/concordance/", occurrences, name="concordance"),
    path("documents/concordance/count/", count_readings, name="count-readings"),
]
SCREENS = [Screen("Documents", "documents", Role.ADJUDICATOR, order=40)]
