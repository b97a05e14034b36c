"""The way into the demo. These pages exist only under `goldspan demo`, and need its key."""

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.crypto import constant_time_compare

from annotation.demo.loading import PROJECT, VISITORS
from annotation.domain.annotating import queue
from annotation.domain.identity import people
from annotation.domain.setup import layers, projects
from annotation.views.navigation import MenuItem
from annotation.views.pages import go_to

FIRST_SCREEN = {"annotator": "annotate", "adjudicator": "adjudicate", "admin": "overview"}


def demo(request: HttpRequest) -> HttpResponse:
    """The link signs its holder in as the admin, and the page lets them take any role."""
    if not settings.DEMO_KEY:
        raise Http404
    if constant_time_compare(request.GET.get("key", ""), settings.DEMO_KEY):
        _act_as(request, "admin")
    elif not request.session.get("demo"):
        return render(request, "demo.html", status=403)
    layer = layers.find(projects.find(PROJECT), "entities")
    if (role := request.POST.get("role")) in VISITORS:
        _act_as(request, role)
        return go_to(FIRST_SCREEN[role], layer)
    waiting = {
        "tasks": queue.waiting_for(layer, people.find(VISITORS["annotator"])),
        "conflicts": layer.conflicts.filter(open=True).count(),
        "finished": layer.tasks.filter(state="done").count(),
    }
    return render(request, "demo.html", {"waiting": waiting})


def _act_as(request: HttpRequest, role: str) -> None:
    login(request, people.find(VISITORS[role]))
    request.session["demo"] = True


urlpatterns = [path("demo/", demo, name="demo")]
MENU = [MenuItem("Try another role", "demo", order=0)] if settings.DEMO_KEY else []
