"""Feedback: an annotator's own work against the decisions."""

from django.http import HttpResponse
from django.urls import path

from annotation.domain.quality import feedback
from annotation.domain.quality.examples import Stretch
from annotation.models import Layer, Role
from annotation.views.examples import examples_page
from annotation.views.pages import PageRequest, Screen, page


@page(Role.ANNOTATOR)
def own_feedback(request: PageRequest, layer: Layer) -> HttpResponse:
    return examples_page(
        request,
        "quality/feedback.html",
        Stretch,
        lambda layer, asked: feedback.for_person(layer, request.user, asked),
        own=True,
    )


layer_urlpatterns = [path("feedback/", own_feedback, name="feedback")]
# The others' top bar is full. They reach it from the Quality screen.
SCREENS = [Screen("Feedback", "feedback", Role.ANNOTATOR, order=25, up_to=Role.ANNOTATOR)]
