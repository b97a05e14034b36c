"""Agreement, the annotators' scores, the examples behind both, hidden checks and feedback."""

from datetime import datetime
from typing import Any

import msgspec
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.description import described
from annotation.domain.background.routines import Routine
from annotation.domain.identity import access
from annotation.domain.quality import agreement, annotators, checks, examples, feedback
from annotation.models import Role


class QualityQuery(msgspec.Struct):
    layer: str | None = None


class CheckRate(QualityQuery, kw_only=True):
    one_in: int


class Measured(msgspec.Struct):
    """A worker measures again soon after each change."""

    fresh: bool  # nothing has changed since
    time: datetime | None
    error: str
    figures: dict[str, Any] | None  # none until they have been measured once


class Agreement(APIView):
    @described("get_agreement", query=QualityQuery, returns=Measured)
    def get(self, request: Request, slug: str) -> Response:
        """The latest agreement, with the keys of `goldspan agreement --json`."""
        return _latest(request, slug, agreement.ROUTINE)


class Disagreements(APIView):
    @described("list_disagreements", query=examples.Disagreements, returns=examples.Examples)
    def get(self, request: Request, slug: str) -> Response:
        """The examples behind a figure of agreement. Ask again with `after` until it is null."""
        asked = query(request, examples.Disagreements)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        return Response(examples.disagreements(layer, asked))


class Annotators(APIView):
    @described("get_annotators", query=QualityQuery, returns=Measured)
    def get(self, request: Request, slug: str) -> Response:
        """Each annotator's latest scores against the gold, typical errors and pace."""
        return _latest(request, slug, annotators.ROUTINE)


class Mistakes(APIView):
    @described("list_mistakes", query=examples.Mistakes, returns=examples.Examples)
    def get(self, request: Request, slug: str) -> Response:
        """Where an annotator differs from the gold. Ask again with `after` until it is null."""
        asked = query(request, examples.Mistakes)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        return Response(examples.mistakes(layer, asked))


class HiddenChecks(APIView):
    @described("get_hidden_checks", query=QualityQuery, returns=checks.CheckStanding)
    def get(self, request: Request, slug: str) -> Response:
        """The rate of hidden checks, and how many there are."""
        name = query(request, QualityQuery).layer
        return Response(checks.standing(access.layer(request.user, slug, name, Role.ADJUDICATOR)))

    @described("set_hidden_checks", body=CheckRate, returns=checks.CheckStanding)
    def put(self, request: Request, slug: str) -> Response:
        """Make one task in so many a hidden check. 0 turns them off."""
        asked = body(request, CheckRate)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        checks.set_rate(layer=layer, one_in=asked.one_in, by=access.person(request.user))
        return Response(checks.standing(layer))


class OwnFeedback(APIView):
    @described("list_own_feedback", query=examples.Stretch, returns=examples.Examples)
    def get(self, request: Request, slug: str) -> Response:
        """Where the gold differs from your own work. Ask again with `after` until it is null."""
        asked = query(request, examples.Stretch)
        layer = access.layer(request.user, slug, asked.layer, Role.ANNOTATOR)
        return Response(feedback.for_person(layer, access.person(request.user), asked))


def _latest(request: Request, slug: str, routine: Routine) -> Response:
    layer = access.layer(request.user, slug, query(request, QualityQuery).layer, Role.ADJUDICATOR)
    job = routine.latest(layer)
    if job is None:
        return Response(Measured(False, None, "", None))
    return Response(Measured(routine.is_fresh(job, layer), job.finished, job.error, job.result))


urlpatterns = [
    path("projects/<str:slug>/agreement", Agreement.as_view(), name="agreement"),
    path("projects/<str:slug>/disagreements", Disagreements.as_view(), name="disagreements"),
    path("projects/<str:slug>/annotators", Annotators.as_view(), name="annotators"),
    path("projects/<str:slug>/mistakes", Mistakes.as_view(), name="mistakes"),
    path("projects/<str:slug>/hidden-checks", HiddenChecks.as_view(), name="hidden-checks"),
    path("projects/<str:slug>/my-feedback", OwnFeedback.as_view(), name="my-feedback"),
]
