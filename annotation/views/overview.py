"""Overview: the way from text to dataset, and how fast the work is going."""

import math
from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone

from annotation.domain.browsing.filters import NO_SPLIT
from annotation.domain.quality import agreement, progress
from annotation.domain.taggers import versions
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, Screen, is_fragment, layer_url, page

FEWEST_DAYS = 14
WEAKEST_LABELS = 5
CHART_WIDTH, CHART_HEIGHT = 600, 150
SPLITS = ("train", "dev", "test", "held", "")


@page(Role.ADMIN)
def overview(request: PageRequest, layer: Layer) -> HttpResponse:
    counts, activity = progress.counts(layer), progress.activity(layer)
    context: dict[str, Any] = {
        "counts": counts,
        "activity": activity,
        "steps": _first_steps(layer, counts, activity),
        "releases": layer.releases.count(),
    }
    if activity:
        context |= {
            "spans": sum(activity.labels.values()),
            "labels": list(activity.labels.items()),
            "busiest": max((each.annotations for each in activity.people), default=0),
            "splits": [
                (each or NO_SPLIT, n) for each in SPLITS if (n := activity.splits.get(each))
            ],
            "time_left": progress.time_left(activity, counts.conflicts),
            "agreement": _agreement(layer),
            "tagger": versions.in_use(layer),
            "curve": versions.curve(layer),
            "chart": _chart(activity.days),
        }
    template = "overview/figures.html" if is_fragment(request) else "overview/page.html"
    return render(request, template, context)


def _first_steps(
    layer: Layer, counts: progress.Counts, activity: progress.Activity | None
) -> list[dict[str, Any]]:
    """What a new project has yet to do. Once work has begun, nothing."""
    if counts.documents > counts.open or (activity and activity.annotations):
        return []
    invited = layer.project.memberships.filter(role__lt=Role.ADMIN).exists()
    steps = [
        ("Import documents", "Plain text, or another tool's export.", "import", counts.documents),
        ("Choose labels", "Your own, or a preset.", "settings", layer.label_set.active),
        (
            "Write guidelines",
            "Optional. Annotators see them beside the text.",
            "settings-guidelines",
            layer.guidelines.exists(),
        ),
        ("Add people", "Optional. You can also work alone.", "settings-people", invited),
        ("Annotate a document", "Select some words, and press a label's key.", "annotate", False),
    ]
    return [
        {"title": title, "hint": hint, "url": layer_url(name, layer), "done": bool(done)}
        for title, hint, name, done in steps
    ]


def _agreement(layer: Layer) -> dict[str, Any] | None:
    """The latest report, with the labels that are least agreed on."""
    job = agreement.ROUTINE.latest(layer)
    if not (job and job.result and job.result["documents"]):
        return None
    scores = [(each["span_f1"], name) for name, each in job.result["labels"].items()]
    weakest = sorted(each for each in scores if each[0] is not None)[:WEAKEST_LABELS]
    return {"report": job.result, "weakest": weakest}


def _chart(worked: list[progress.Day]) -> dict[str, Any] | None:
    """Stacked bars, one for each day up to today, in the SVG's own units."""
    today = timezone.now().date()
    by_age = {age: day for day in worked if (age := (today - day.day).days) < progress.DAYS_KEPT}
    if not by_age:
        return None
    count = max(FEWEST_DAYS, max(by_age) + 1)
    top = _round_up(max(day.annotations + day.decisions for day in by_age.values()))
    step, scale = CHART_WIDTH // count, CHART_HEIGHT / top
    bars = []
    for age in reversed(range(count)):
        day = by_age.get(age) or progress.Day(today - timedelta(age), 0, 0)
        lower, upper = math.ceil(day.annotations * scale), math.ceil(day.decisions * scale)
        middle = CHART_WIDTH - age * step - step // 2
        bars.append(
            {
                "day": day,
                "x": middle - step // 3,
                "middle": middle,
                "lower": {"y": CHART_HEIGHT - lower, "height": lower},
                "upper": {"y": CHART_HEIGHT - lower - upper, "height": upper},
                "dated": age % math.ceil(count / 7) == 0,
            }
        )
    lines = [(0, top), (CHART_HEIGHT // 2, top // 2), (CHART_HEIGHT, 0)]
    return {"bars": bars, "width": step * 2 // 3, "lines": lines}


def _round_up(most: int) -> int:
    """A round number whose half is round too."""
    unit: int = 2 * 10 ** (len(str(most // 2)) - 1)
    return math.ceil(most / unit) * unit


layer_urlpatterns = [path("overview/", overview, name="overview")]
SCREENS = [Screen("Overview", "overview", Role.ADMIN, order=10)]
