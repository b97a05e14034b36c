"""How far a layer has come."""

import msgspec
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call, LayerQuery, layer_in_query
from annotation.api.description import described
from annotation.domain.quality import progress
from annotation.models import Role


class ActivityView(msgspec.Struct):
    activity: progress.Activity | None
    time_left: dict[str, progress.TimeLeft]


class Progress(APIView):
    @described("get_progress", query=LayerQuery, returns=progress.Counts)
    def get(self, request: Call, slug: str) -> Response:
        """How many documents are in each state, and how many conflicts are open, right now."""
        return Response(progress.counts(layer_in_query(request, slug, Role.ADJUDICATOR)))


class Activity(APIView):
    @described("get_activity", query=LayerQuery, returns=ActivityView)
    def get(self, request: Call, slug: str) -> Response:
        """Work by day and by person, gold by label and split, and the time left.

        A worker counts them after each change. `activity` is null until one has.
        """
        layer = layer_in_query(request, slug, Role.ADMIN)
        counted = progress.activity(layer)
        left = progress.time_left(counted, progress.counts(layer).conflicts) if counted else {}
        return Response(ActivityView(counted, left))


urlpatterns = [
    path("projects/<str:slug>/progress", Progress.as_view(), name="progress"),
    path("projects/<str:slug>/activity", Activity.as_view(), name="activity"),
]
