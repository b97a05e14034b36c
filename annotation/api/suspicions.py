"""Suspected errors in the gold."""

from collections.abc import Sequence
from functools import partial

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.conflicts import AlikeConflicts, Answer, Decided, in_context
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.api.paging import Page, Paged, page_of
from annotation.api.quality import QualityQuery
from annotation.domain.adjudicating import cards, hands, leases
from annotation.domain.identity import access
from annotation.domain.quality import suspicions
from annotation.models import Layer, Role, Suspicion
from tagging.spans import Span


class SuspicionQuery(Paged):
    layer: str | None = None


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
    @described("list_suspicions", query=SuspicionQuery, returns=Page[SuspicionView])
    def get(self, request: Request, slug: str) -> Response:
        """The suspected errors that are open, the likeliest first."""
        asked = query(request, SuspicionQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        rows = suspicions.waiting(layer).select_related("task__document")
        return Response(page_of(request, rows, asked, partial(_views, layer)))

    @described("find_suspicions", body=QualityQuery, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Look for inconsistent gold now."""
        layer = access.layer(
            request.user, slug, body(request, QualityQuery).layer, Role.ADJUDICATOR
        )
        by = access.person(request.user)
        return accepted(suspicions.find_inconsistent.new(layer=layer, by=by))


class NextSuspicions(APIView):
    @described("next_suspicions", body=hands.Wish, returns=cards.Hand)
    def post(self, request: Request, slug: str) -> Response:
        """Lease the next few. Of the wish, only `layer`, `keep` and `size` count."""
        wish = body(request, hands.Wish)
        layer = access.layer(request.user, slug, wish.layer, Role.ADJUDICATOR)
        return Response(suspicions.deal(layer=layer, user=access.person(request.user), wish=wish))


class SuspicionDecision(APIView):
    @described("settle_suspicion", body=Answer, returns=Decided)
    def put(self, request: Request, id: int) -> Response:
        """Give the right spans. The gold as it is dismisses the suspicion for good."""
        suspicion, by = _suspicion(request, id), access.person(request.user)
        answer = msgspec.structs.asdict(body(request, Answer))
        step = suspicions.settle(suspicion=suspicion, by=by, **answer)
        return Response(Decided(id, step.id, step.left_out))


class AlikeSuspicions(APIView):
    @described("list_alike_suspicions", returns=AlikeConflicts)
    def get(self, request: Request, id: int) -> Response:
        """Other open ones with the same phrase and gold: the first 200."""
        same = suspicions.alike(_suspicion(request, id), access.person(request.user))
        return Response(in_context(same))


class SuspicionLater(APIView):
    @described("postpone_suspicion", status=204)
    def post(self, request: Request, id: int) -> Response:
        """Put it at the end of the list."""
        leases.postpone(_suspicion(request, id))
        return Response(status=204)


def _suspicion(request: Request, pk: int) -> Suspicion:
    rows = Suspicion.objects.select_related("task__document", "task__layer")
    suspicion = get_object_or_404(rows, id=pk)
    access.require(request.user, suspicion.task.layer.project_id, Role.ADJUDICATOR)
    return suspicion


def _views(layer: Layer, rows: Sequence[Suspicion]) -> list[SuspicionView]:
    return [
        SuspicionView(
            *(row.id, row.task_id, row.task.document.external_id, row.start, row.end),
            phrase=row.task.document.text[row.start : row.end],
            spans=layer.label_set.unpack(row.spans),
            suggested=layer.label_set.unpack(row.suggested),
            score=row.score,
            source=row.source,
            reason=row.reason,
            signature=row.signature,
        )
        for row in rows
    ]


urlpatterns = [
    path("projects/<str:slug>/suspicions", Suspicions.as_view(), name="suspicions"),
    path("projects/<str:slug>/suspicions/next", NextSuspicions.as_view(), name="next-suspicions"),
    path("suspicions/<int:id>/decision", SuspicionDecision.as_view(), name="settle-suspicion"),
    path("suspicions/<int:id>/later", SuspicionLater.as_view(), name="postpone-suspicion"),
    path("suspicions/<int:id>/alike", AlikeSuspicions.as_view(), name="alike-suspicions"),
]
