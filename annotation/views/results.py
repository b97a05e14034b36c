"""What the search and the concordance share: their filters and their paging."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from django.http import HttpResponse
from django.shortcuts import render

from annotation.domain.browsing.concordance import Place
from annotation.domain.browsing.filters import NO_SPLIT, Filters
from annotation.domain.importing import imports
from annotation.domain.quality import progress
from annotation.fields import from_text
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, is_fragment, layer_url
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


def address(name: str, layer: Layer, query: Mapping[str, Any], **more: Any) -> str:
    fields = {key: value for key, value in {**query, **more}.items() if value not in ("", None)}
    return layer_url(name, layer) + "?" * bool(fields) + urlencode(fields)


def show(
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
