"""The Annotate screen, and an annotator's own history."""

import msgspec
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.annotating import annotations, history, queue, workspace
from annotation.domain.setup import guidelines
from annotation.fields import query
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, Screen, page, paged
from annotation.wording import MOST_SHOWN


class Asked(msgspec.Struct):
    annotation: int | None = None


@page(Role.ANNOTATOR)
def annotate(request: PageRequest, layer: Layer) -> HttpResponse:
    """Opening it leases nothing: only work that the address names comes with the page."""
    user, asked = request.user, query(request, Asked).annotation
    work = annotations.own(user, asked) if asked else None
    setup = {
        "project": layer.project.slug,
        "layer": workspace.layer_view(layer),
        "finished": history.finished_ids(layer, user),
        "owner": workspace.owner(layer, user),
        "task": annotations.view(work) if work and work.task.layer_id == layer.id else None,
    }
    context = {
        "setup": setup,
        "guidelines": guidelines.render(guidelines.text_of(layer)),
        "changes": guidelines.changes_for(layer, user),
    }
    return render(request, "annotate/workspace.html", context)


@page(Role.ANNOTATOR)
def own_history(request: PageRequest, layer: Layer) -> HttpResponse:
    shown = paged(request, history.own_work(layer, request.user))
    context = {
        "page": shown,
        "works": history.listed(layer, list(shown)),
        "pace": history.pace(layer, request.user, most=MOST_SHOWN + 1),
    }
    return render(request, "annotate/history.html", context)


layer_urlpatterns = [
    path("annotate/", annotate, name="annotate"),
    path("annotate/history/", own_history, name="annotate-history"),
]
SCREENS = [Screen("Annotate", "annotate", Role.ANNOTATOR, order=20, count=queue.waiting_for)]
