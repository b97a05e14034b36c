"""The Quality screen's figures."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, sqrt
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.background.routines import Routine
from annotation.domain.quality import agreement, annotators
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, Screen, is_fragment, page, paged

ROWS = 25  # of a paged table
FEW = 6  # rows of a summary
SIDE = 12  # of a matrix, at most
KINDS = {
    "boundary": "The spans overlap, but their edges differ.",
    "label": "The same words have different labels.",
    "missed": "One marked what the other did not.",
    "unsure": "One of them marked it unsure. These are left out of the F1.",
    "value": "The same span has different values or attributes.",
}

Figures = Mapping[str, Any]


@page(Role.ADJUDICATOR)
def overall(request: PageRequest, layer: Layer) -> HttpResponse:
    def shape(report: Figures) -> Figures:
        return {
            "kinds": [
                {"name": name, "means": KINDS[name], **report["kinds"][name]} for name in KINDS
            ],
            "labels": _labels(report)[:FEW],
        }

    return _live(request, agreement.ROUTINE, "agreement", shape)


@page(Role.ADJUDICATOR)
def by_label(request: PageRequest, layer: Layer) -> HttpResponse:
    def shape(report: Figures) -> Figures:
        part = request.GET.get("q", "").strip().casefold()
        labels = [row for row in _labels(report) if part in row["name"].casefold()]
        names = {row["name"] for row in labels}
        confused = [cell for cell in _confused(report) if names & {cell["a"], cell["b"]}]
        return {
            "page": paged(request, labels, ROWS),
            "confused": confused[:ROWS],
            "matrix": _label_matrix(report, confused, labels),
        }

    return _live(request, agreement.ROUTINE, "labels", shape)


@page(Role.ADJUDICATOR)
def by_pair(request: PageRequest, layer: Layer) -> HttpResponse:
    def shape(report: Figures) -> Figures:
        people = sorted({pair[side] for pair in report["pairs"] for side in "ab"})
        chosen, lowest = request.GET.get("annotator"), request.GET.get("order") == "lowest"
        pairs = [pair for pair in report["pairs"] if not chosen or chosen in (pair["a"], pair["b"])]
        pairs.sort(key=_lowest_first if lowest else lambda pair: -pair["documents"])
        return {
            "people": people,
            "page": paged(request, pairs, ROWS),
            "matrix": _pair_matrix(report["pairs"], people) if 2 < len(people) <= SIDE else None,
        }

    return _live(request, agreement.ROUTINE, "pairs", shape)


@page(Role.ADJUDICATOR)
def by_annotator(request: PageRequest, layer: Layer) -> HttpResponse:
    def shape(report: Figures) -> Figures:
        people = [each for each in report["annotators"] if each["submitted"] or each["skipped"]]
        order = request.GET.get("order")
        if order == "lowest":
            people.sort(key=lambda each: _lowest_first(each["gold"], "f1"))
        elif order != "name":
            people.sort(key=lambda each: -each["submitted"])
        return {
            "page": paged(request, people, 2 * ROWS),
            "checked": any(each["checks"]["documents"] for each in people),
            "timed": any(each["pace"]["hours"] for each in people),
        }

    return _live(request, annotators.ROUTINE, "annotators", shape)


def _live(
    request: PageRequest, routine: Routine, name: str, shape: Callable[[Figures], Figures]
) -> HttpResponse:
    """A routine's latest figures. The page asks again and again whether its `stamp` still holds."""
    job = routine.latest(request.layer)
    fresh = routine.is_fresh(job, request.layer)
    finished = job.finished.timestamp() if job and job.finished else 0
    stamp = f"{finished}-{fresh:d}" if job and job.result else f"{finished}-{job and job.progress}"
    if is_fragment(request) and request.GET.get("stamp") == stamp:
        return HttpResponse(status=204)
    context = {"job": job, "fresh": fresh, "stamp": stamp, "figures": f"quality/{name}.html"}
    if job and job.result:
        context |= {"report": job.result, **shape(job.result)}
    frame = "quality/live.html" if is_fragment(request) else "quality/figures.html"
    return render(request, frame, context | {"tab": name})


def _lowest_first(row: Figures, key: str = "span_f1") -> Any:
    return row[key] is None, row[key]


def _labels(report: Figures) -> list[Figures]:
    return sorted(({"name": n, **row} for n, row in report["labels"].items()), key=_lowest_first)


def _confused(report: Figures) -> list[Figures]:
    return [cell for cell in report["confusion"] if cell["b"] not in (None, cell["a"])]


def heat_of(count: int, most: int) -> int:
    """From 0 to 5, for a cell of a confusion matrix."""
    return ceil(5 * sqrt(count / most))


def _label_matrix(
    report: Figures, confused: Sequence[Figures], labels: Sequence[Figures]
) -> Figures:
    """Of many labels, those that are most confused."""
    candidates = [cell[side] for cell in confused for side in "ab"] + [r["name"] for r in labels]
    names = sorted(list(dict.fromkeys(candidates))[:SIDE])
    counts = {frozenset((cell["a"], cell["b"])): cell["count"] for cell in report["confusion"]}
    apart = [counts.get(frozenset((a, b)), 0) for a in names for b in [*names, None] if a != b]
    most = max(apart, default=0) or 1

    def cell(a: str, b: str | None) -> Figures:
        count = counts.get(frozenset((a, b)), 0)
        query = urlencode({"label": a, "other": b} if b else {"label": a, "alone": "true"})
        heat = 0 if a == b else heat_of(count, most)
        return {"count": count, "query": query, "heat": heat, "diagonal": a == b}

    return {"names": names, "rows": [(a, [cell(a, b) for b in [*names, None]]) for a in names]}


def _pair_matrix(pairs: Sequence[Figures], people: Sequence[str]) -> Any:
    """The lower a pair's agreement, the hotter its cell."""
    cells = {
        frozenset((pair["a"], pair["b"])): {**pair, "heat": _heat(pair["span_f1"])}
        for pair in pairs
    }
    return [(a, [cells.get(frozenset((a, b))) for b in people]) for a in people]


def _heat(score: float | None) -> int:
    return 0 if score is None else min(5, int(10 * (1 - score)))


layer_urlpatterns = [
    path("quality/", overall, name="quality"),
    path("quality/labels/", by_label, name="quality-labels"),
    path("quality/pairs/", by_pair, name="quality-pairs"),
    path("quality/annotators/", by_annotator, name="quality-annotators"),
]
SCREENS = [Screen("Quality", "quality", Role.ADJUDICATOR, order=50)]
