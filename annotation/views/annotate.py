"""The Annotate screen, and an annotator's own history."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.annotating import history, queue, workspace
from annotation.domain.setup import guidelines
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, Screen, page, paged


@page(Role.ANNOTATOR)
def annotate(request: PageRequest, layer: Layer) -> HttpResponse:
    """Only the frame. Its script takes tasks from the API, so that opening it leases nothing."""
    user = request.user
    setup = {
        "project": layer.project.slug,
        "layer": workspace.layer_view(layer),
        "finished": history.finished_ids(layer, user),
        "owner": workspace.owner(layer, user),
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
        "pace": history.pace(layer, request.user),
    }
    return render(request, "annotate/history.html", context)


layer_urlpatterns = [
    path("annotate/", annotate, name="annotate"),
    path("annotate/history/", own_history, name="annotate-history"),
]
SCREENS = [Screen("Annotate", "annotate", Role.ANNOTATOR, order=20, count=queue.waiting_for)]
