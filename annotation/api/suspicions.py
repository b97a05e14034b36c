"""Suspected errors in the gold."""

from functools import partial

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_and_body, layer_in_query
from annotation.api.conflicts import AlikeConflicts, Answer, Decided, in_context
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_of
from annotation.domain.adjudicating import cards, hands, leases
from annotation.domain.identity import access
from annotation.domain.quality import suspicions
from annotation.models import Layer, Role, Suspicion
from tagging.spans import Span


class SuspicionView(msgspec.Struct):
    id: int
    task: int
    document: str
    start: int
    end: int
    phrase: str
    spans: list[Span]  # the gold
    suggested: list[Span]
    score: float
    source: str
    reason: str
    signature: str


class Suspicions(APIView):
    @described("list_suspicions", query=LayerQuery, returns=Page[SuspicionView])
    def get(self, request: Call, slug: str) -> Response:
        """The suspected errors that are open, the likeliest first."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        rows = suspicions.waiting(layer).select_related("task__document")
        return Response(page_of(request, rows, partial(_view, layer)))

    @described("find_suspicions", body=LayerQuery, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Look for inconsistent gold now."""
        layer, _ = layer_and_body(request, slug, Role.ADJUDICATOR, LayerQuery)
        return started(suspicions.find_inconsistent.new(layer=layer, by=request.user))


class NextSuspicions(APIView):
    @described("next_suspicions", body=hands.Wish, returns=cards.Hand)
    def post(self, request: Call, slug: str) -> Response:
        """Lease the next few. Of the wish, only `layer`, `keep` and `size` count."""
        layer, wish = layer_and_body(request, slug, Role.ADJUDICATOR, hands.Wish)
        return Response(suspicions.deal(layer=layer, user=request.user, wish=wish))


class SuspicionDecision(APIView):
    @described("settle_suspicion", body=Answer, returns=Decided)
    def put(self, request: Call, id: int) -> Response:
        """Give the right spans. The gold as it is dismisses the suspicion for good."""
        suspicion = _suspicion(request, id)
        answer = body(request, Answer).about(suspicion)
        step = suspicions.settle(suspicion=suspicion, by=request.user, **answer)
        return Response(Decided(id, step.id, step.left_out))


class AlikeSuspicions(APIView):
    @described("list_alike_suspicions", returns=AlikeConflicts)
    def get(self, request: Call, id: int) -> Response:
        """Other open ones with the same phrase and gold: the first 200."""
        same = suspicions.alike(_suspicion(request, id), request.user)
        return Response(in_context(same))


class SuspicionLater(APIView):
    @described("postpone_suspicion", status=204)
    def post(self, request: Call, id: int) -> Response:
        """Put it at the end of the list."""
        leases.postpone(_suspicion(request, id))
        return Response(status=204)


def _suspicion(request: Call, pk: int) -> Suspicion:
    rows = Suspicion.objects.select_related("task__document", "task__layer")
    suspicion = get_object_or_404(rows, id=pk)
    access.require(request.user, suspicion.task.layer.project_id, Role.ADJUDICATOR)
    return suspicion


def _view(layer: Layer, row: Suspicion) -> SuspicionView:
    return SuspicionView(
        id=row.id,
        task=row.task_id,
        document=row.task.document.external_id,
        start=row.start,
        end=row.end,
        phrase=row.task.document.text[row.start : row.end],
        spans=layer.label_set.unpack(row.spans),
        suggested=layer.label_set.unpack(row.suggested),
        score=row.score,
        source=row.source,
        reason=row.reason,
        signature=row.signature,
    )


urlpatterns = [
    path("projects/<str:slug>/suspicions", Suspicions.as_view(), name="suspicions"),
    path("projects/<str:slug>/suspicions/next", NextSuspicions.as_view(), name="next-suspicions"),
    path("suspicions/<int:id>/decision", SuspicionDecision.as_view(), name="settle-suspicion"),
    path("suspicions/<int:id>/later", SuspicionLater.as_view(), name="postpone-suspicion"),
    path("suspicions/<int:id>/alike", AlikeSuspicions.as_view(), name="alike-suspicions"),
]
