"""The adjudicator's queue."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.description import described
from annotation.api.paging import Page, Paged, page_of
from annotation.domain import access, conflicts, decisions
from annotation.models import Conflict, Layer, Role, User
from tagging.spans import QuotedSpan, Span

ORDERS = {"document": ("task_id", "start"), "uncertain": ("priority", "id")}


class ConflictQuery(Paged):
    layer: str | None = None
    order: Literal["document", "uncertain"] = "document"


class Candidate(msgspec.Struct):
    spans: Sequence[Span]
    annotators: list[str]


class Proposal(msgspec.Struct):
    spans: list[Span]
    confidence: float


class ConflictView(msgspec.Struct):
    id: int
    document: str
    start: int
    end: int
    kind: str
    phrase: str
    candidates: list[Candidate]
    proposal: Proposal


class Answer(msgspec.Struct):
    spans: list[QuotedSpan]
    reason: Annotated[str, msgspec.Meta(max_length=5000)] = ""


class Decided(msgspec.Struct):
    id: int


class Conflicts(APIView):
    @described("list_conflicts", query=ConflictQuery, returns=Page[ConflictView])
    def get(self, request: Request, slug: str) -> Response:
        """The open conflicts."""
        asked = query(request, ConflictQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        waiting = layer.conflicts.filter(open=True).order_by(*ORDERS[asked.order])
        waiting = waiting.select_related("task__document")
        return Response(page_of(request, waiting, asked, lambda rows: _views(layer, rows)))


class ConflictDecision(APIView):
    @described("decide_conflict", body=Answer, returns=Decided)
    def put(self, request: Request, id: int) -> Response:
        """Settle a conflict: no spans for "no entity", or one with `unknown` for gold unknown."""
        rows = Conflict.objects.select_related("task__document", "task__layer")
        conflict = get_object_or_404(rows, id=id)
        access.require(request.user, conflict.task.layer.project_id, Role.ADJUDICATOR)
        answer = body(request, Answer)
        by = access.person(request.user)
        decisions.decide(conflict=conflict, spans=answer.spans, by=by, reason=answer.reason)
        return Response(Decided(conflict.id))


def _views(layer: Layer, rows: Sequence[Conflict]) -> list[ConflictView]:
    labels = layer.label_set
    readings = {row.id: conflicts.readings_of(row, labels) for row in rows}
    ids = {pk for found in readings.values() for reading in found for pk in reading.by}
    names = dict(User.objects.filter(id__in=ids).values_list("id", "username"))
    return [
        ConflictView(
            id=row.id,
            document=row.task.document.external_id,
            start=row.start,
            end=row.end,
            kind=row.kind,
            phrase=row.phrase,
            candidates=[
                Candidate(reading.spans, [names[int(pk)] for pk in reading.by])
                for reading in readings[row.id]
            ],
            proposal=Proposal(labels.unpack(row.proposal), row.confidence),
        )
        for row in rows
    ]


urlpatterns = [
    path("projects/<str:slug>/conflicts", Conflicts.as_view(), name="conflicts"),
    path("conflicts/<int:id>/decision", ConflictDecision.as_view(), name="decision"),
]
