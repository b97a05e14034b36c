"""Suspected errors, on the adjudicator's queue screen."""

from django.http import HttpResponse
from django.urls import path

from annotation.domain.background import jobs
from annotation.domain.quality import suspicions
from annotation.models import Layer, Role
from annotation.views.adjudicate import queue_page
from annotation.views.pages import PageRequest, go_to, page


@page(Role.ADJUDICATOR)
def suspected(request: PageRequest, layer: Layer) -> HttpResponse:
    own = suspicions.find_inconsistent.latest(layer.jobs, by=request.user)
    if request.method == "POST":
        if not (own and own.active):
            jobs.start(suspicions.find_inconsistent.new(layer=layer, by=request.user))
        return go_to("quality-suspicions", layer)
    runs = layer.jobs.filter(kind=suspicions.find_inconsistent.name)
    last = runs.exclude(finished=None).order_by("-finished").first()
    return queue_page(
        request,
        layer,
        source=f"projects/{layer.project.slug}/suspicions/next",
        title="Suspected errors",
        noun="suspected error",
        template="quality/suspicions.html",
        job=own if own and own.active else last,
        last=last,
    )


layer_urlpatterns = [path("quality/suspicions/", suspected, name="quality-suspicions")]
