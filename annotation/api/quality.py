"""Agreement, the annotators' scores, the examples behind both, hidden checks and feedback."""

from datetime import datetime
from functools import partial
from typing import Any

import msgspec
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call, LayerQuery, layer_and_body, layer_in_query
from annotation.api.description import described
from annotation.api.paging import Page, link_after, page_at_once
from annotation.domain.background.routines import Routine
from annotation.domain.quality import agreement, annotators, checks, examples, feedback
from annotation.fields import query
from annotation.models import Role


class CheckRate(LayerQuery, kw_only=True):
    one_in: int


class Measured(msgspec.Struct):
    """A worker measures again soon after each change."""

    fresh: bool  # nothing has changed since
    time: datetime | None
    error: str
    figures: dict[str, Any] | None  # none until they have been measured once


class ExamplesPage(examples.Examples):
    """A call reads some documents only, so a page may be short or empty before `next` is null."""

    next: str | None


class Agreement(APIView):
    @described("get_agreement", query=LayerQuery, returns=Measured)
    def get(self, request: Call, slug: str) -> Response:
        """The latest agreement, with the keys of `goldspan agreement --json`."""
        return _latest(request, slug, agreement.ROUTINE)


class Disagreements(APIView):
    @described("list_disagreements", query=examples.Disagreements, returns=ExamplesPage)
    def get(self, request: Call, slug: str) -> Response:
        """The examples behind a figure of agreement."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, examples.Disagreements)
        return _examples(request, examples.disagreements(layer, asked))


class Annotators(APIView):
    @described("get_annotators", query=LayerQuery, returns=Measured)
    def get(self, request: Call, slug: str) -> Response:
        """Each annotator's latest scores against the gold, typical errors and pace."""
        return _latest(request, slug, annotators.ROUTINE)


class Mistakes(APIView):
    @described("list_mistakes", query=examples.Mistakes, returns=ExamplesPage)
    def get(self, request: Call, slug: str) -> Response:
        """Where an annotator differs from the gold."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, examples.Mistakes)
        return _examples(request, examples.mistakes(layer, asked))


class Work(APIView):
    @described("list_work", query=annotators.WorkQuery, returns=Page[annotators.Worked])
    def get(self, request: Call, slug: str) -> Response:
        """An annotator's skips, the latest first, or their timed work, the slowest first."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        rows = annotators.work(layer, query(request, annotators.WorkQuery))
        return Response(page_at_once(request, rows, partial(annotators.listed, layer)))


class HiddenChecks(APIView):
    @described("get_hidden_checks", query=LayerQuery, returns=checks.CheckStanding)
    def get(self, request: Call, slug: str) -> Response:
        """The rate of hidden checks, and how many there are."""
        return Response(checks.standing(layer_in_query(request, slug, Role.ADJUDICATOR)))

    @described("set_hidden_checks", body=CheckRate, returns=checks.CheckStanding)
    def put(self, request: Call, slug: str) -> Response:
        """Make one task in so many a hidden check. 0 turns them off."""
        layer, asked = layer_and_body(request, slug, Role.ADJUDICATOR, CheckRate)
        checks.set_rate(layer=layer, one_in=asked.one_in, by=request.user)
        return Response(checks.standing(layer))


class OwnFeedback(APIView):
    @described("list_own_feedback", query=examples.Stretch, returns=ExamplesPage)
    def get(self, request: Call, slug: str) -> Response:
        """Where the gold differs from your own work."""
        layer = layer_in_query(request, slug, Role.ANNOTATOR)
        asked = query(request, examples.Stretch)
        return _examples(request, feedback.for_person(layer, request.user, asked))


def _examples(request: Call, found: examples.Examples) -> Response:
    return Response(ExamplesPage(found.results, found.after, link_after(request, found.after)))


def _latest(request: Call, slug: str, routine: Routine) -> Response:
    layer = layer_in_query(request, slug, Role.ADJUDICATOR)
    job = routine.latest(layer)
    if job is None:
        return Response(Measured(False, None, "", None))
    return Response(Measured(routine.is_fresh(job, layer), job.finished, job.error, job.result))


urlpatterns = [
    path("projects/<str:slug>/agreement", Agreement.as_view(), name="agreement"),
    path("projects/<str:slug>/disagreements", Disagreements.as_view(), name="disagreements"),
    path("projects/<str:slug>/annotators", Annotators.as_view(), name="annotators"),
    path("projects/<str:slug>/mistakes", Mistakes.as_view(), name="mistakes"),
    path("projects/<str:slug>/work", Work.as_view(), name="work"),
    path("projects/<str:slug>/hidden-checks", HiddenChecks.as_view(), name="hidden-checks"),
    path("projects/<str:slug>/my-feedback", OwnFeedback.as_view(), name="my-feedback"),
]
