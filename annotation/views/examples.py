"""The examples and the work behind the Quality screen's figures."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.background.routines import Routine
from annotation.domain.quality import agreement, annotators, examples
from annotation.fields import query
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, is_fragment, page, paged
from annotation.views.quality import KINDS, ROWS, Figures

ERRORS = ("boundary", "label", "missed", "spurious")
Asked = TypeVar("Asked", bound=examples.Stretch)


class _Above(msgspec.Struct):
    shown: int = 0  # examples that the page has already


@page(Role.ADJUDICATOR)
def disagreements(request: PageRequest, layer: Layer) -> HttpResponse:
    report = _stored(agreement.ROUTINE, layer)
    slices = [
        each for key in ("batches", "versions", "suggestions") for each in report.get(key, ())
    ]
    titles = {each["slice"]: each["title"] for each in slices}
    return examples_page(
        request,
        "quality/disagreements.html",
        examples.Disagreements,
        examples.disagreements,
        kinds=[*KINDS, "agreed"],
        within=titles.get(request.GET.get("slice")),
    )


@page(Role.ADJUDICATOR)
def mistakes(request: PageRequest, layer: Layer) -> HttpResponse:
    people = _stored(annotators.ROUTINE, layer).get("annotators", ())
    person = next((each for each in people if each["name"] == request.GET.get("annotator")), None)
    return examples_page(
        request,
        "quality/mistakes.html",
        examples.Mistakes,
        examples.mistakes,
        kinds=ERRORS,
        person=person,
    )


@page(Role.ADJUDICATOR)
def work(request: PageRequest, layer: Layer) -> HttpResponse:
    asked = query(request, annotators.WorkQuery)
    shown = paged(request, annotators.work(layer, asked), ROWS)
    context = {"asked": asked, "page": shown, "rows": annotators.listed(layer, list(shown))}
    return render(request, "quality/work.html", context)


def examples_page(
    request: PageRequest,
    template: str,
    shape: type[Asked],
    find: Callable[[Layer, Asked], examples.Examples],
    **context: Any,
) -> HttpResponse:
    """The first page of some examples or, for htmx, the next."""
    asked = query(request, shape)
    above = query(request, _Above).shown
    found = find(request.layer, asked)
    # The page goes on asking by itself until it has another pageful to show.
    shown = above + len(found.results)
    short = shown // examples.PAGE == above // examples.PAGE
    context |= {"asked": asked, "found": found, "shown": shown, "short": short}
    return render(request, "quality/examples.html" if is_fragment(request) else template, context)


def _stored(routine: Routine, layer: Layer) -> Figures:
    job = routine.latest(layer)
    return job.result if job and job.result else {}


layer_urlpatterns = [
    path("quality/disagreements/", disagreements, name="quality-disagreements"),
    path("quality/annotators/mistakes/", mistakes, name="quality-mistakes"),
    path("quality/annotators/work/", work, name="quality-work"),
]
