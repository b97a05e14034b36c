"""Splits, and the leakage report."""

from datetime import datetime

import msgspec
from django.http import Http404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_in_query
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.domain.exporting import leaks, splits
from annotation.domain.exporting.splits import SplitOptions
from annotation.domain.identity import access
from annotation.models import Role


class SplitsView(msgspec.Struct):
    documents: dict[str, int]  # by split; "" is none
    options: SplitOptions | None  # None unless the project was split here
    made: datetime | None


class Splits(APIView):
    @described("get_splits", returns=SplitsView)
    def get(self, request: Call, slug: str) -> Response:
        """How many documents each split has."""
        project = access.project(request.user, slug, Role.ADMIN)
        made = splits.last_made(project)
        options = SplitOptions(**made.options) if made and made.options else None
        return Response(SplitsView(splits.counts(project), options, made.created if made else None))

    @described("split_project", body=SplitOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Give every document a split afresh, by group and time."""
        project = access.project(request.user, slug, Role.ADMIN)
        options = body(request, SplitOptions)
        return started(splits.new_job(project=project, options=options, by=request.user))


class Leakage(APIView):
    @described("get_leakage", query=LayerQuery, returns=JobView)
    def get(self, request: Call, slug: str) -> Response:
        """The job whose result is the latest leakage report."""
        layer = layer_in_query(request, slug, Role.ADMIN)
        latest, _ = leaks.reports(layer)
        if latest is None:
            raise Http404
        return Response(JobView.of(latest))

    @described("report_leakage", query=LayerQuery, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Make the leakage report afresh."""
        layer = layer_in_query(request, slug, Role.ADMIN)
        return started(leaks.report_leakage.new(layer=layer, by=request.user))


urlpatterns = [
    path("projects/<str:slug>/splits", Splits.as_view(), name="splits"),
    path("projects/<str:slug>/leakage", Leakage.as_view(), name="leakage"),
]
