"""How far a layer has come."""

import msgspec
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import query
from annotation.api.description import described
from annotation.domain.identity import access
from annotation.domain.quality import progress
from annotation.models import Role


class ProgressQuery(msgspec.Struct):
    layer: str | None = None


class ActivityView(msgspec.Struct):
    activity: progress.Activity | None
    time_left: dict[str, progress.TimeLeft]


class Progress(APIView):
    @described("get_progress", query=ProgressQuery, returns=progress.Counts)
    def get(self, request: Request, slug: str) -> Response:
        """How many documents are in each state, and how many conflicts are open, right now."""
        name = query(request, ProgressQuery).layer
        return Response(progress.counts(access.layer(request.user, slug, name, Role.ADJUDICATOR)))


class Activity(APIView):
    @described("get_activity", query=ProgressQuery, returns=ActivityView)
    def get(self, request: Request, slug: str) -> Response:
        """Work by day and by person, gold by label and split, and the time left.

        A worker counts them after each change. `activity` is null until one has.
        """
        layer = access.layer(request.user, slug, query(request, ProgressQuery).layer, Role.ADMIN)
        counted = progress.activity(layer)
        left = progress.time_left(counted, progress.counts(layer).conflicts) if counted else {}
        return Response(ActivityView(counted, left))


urlpatterns = [
    path("projects/<str:slug>/progress", Progress.as_view(), name="progress"),
    path("projects/<str:slug>/activity", Activity.as_view(), name="activity"),
]
