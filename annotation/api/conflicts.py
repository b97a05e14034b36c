"""The adjudicator's queue."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import msgspec
from django.db.models import QuerySet
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, layer_and_body, layer_in_query
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_at_once
from annotation.domain.adjudicating import (
    cards,
    conflicts,
    decisions,
    hands,
    leases,
    proposals,
    taking,
)
from annotation.domain.identity import access
from annotation.fields import query
from annotation.models import Conflict, Layer, Role, Suspicion
from tagging.spans import QuotedSpan, Span, with_context

AROUND = 60  # characters of context that an alike conflict is shown with

Reason = Annotated[str, msgspec.Meta(max_length=5000)]


class Candidate(msgspec.Struct):
    spans: Sequence[Span]
    annotators: list[str]


class Proposal(msgspec.Struct):
    spans: list[Span]
    confidence: float
    checked: bool  # whether enough decisions have tested the confidence


class ConflictView(msgspec.Struct):
    id: int
    task: int
    document: str
    start: int
    end: int
    kind: str
    phrase: str
    signature: str
    candidates: list[Candidate]
    proposal: Proposal


class Answer(msgspec.Struct):
    spans: list[QuotedSpan]
    reason: Reason = ""
    signature: str | None = None
    alike: Annotated[list[hands.Id], msgspec.Meta(max_length=hands.MOST_ALIKE)] = []
    unknown: bool = False  # said of all the spans or, without any, of the whole place

    def about(self, place: Conflict | Suspicion) -> dict[str, Any]:
        """As the arguments of a decision."""
        given = msgspec.structs.asdict(self)
        if given.pop("unknown"):
            spans = [msgspec.structs.replace(span, unknown=True) for span in self.spans]
            given["spans"] = spans or [Span(place.start, place.end, None, unknown=True)]
        return given


class Decided(msgspec.Struct):
    id: int
    step: int | None = None  # for undoing it; none if the answer was gold already
    left_out: int = 0  # alike conflicts that had changed, or that the answer does not fit


class AlikeConflict(msgspec.Struct):
    id: int
    document: str
    before: str
    after: str


class AlikeConflicts(msgspec.Struct):
    count: int
    results: list[AlikeConflict]


class Threshold(msgspec.Struct):
    above: float
    layer: str | None = None


class Taking(Threshold):
    count: int | None = None  # the preview's: the job fails if their number has moved far from it


class Conflicts(APIView):
    @described("list_conflicts", query=hands.ConflictFilter, returns=Page[ConflictView])
    def get(self, request: Call, slug: str) -> Response:
        """The open conflicts. With the least certain first, proposals are refreshed if stale."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, hands.ConflictFilter)
        if asked.order == "uncertain" or not proposals.outlook(layer).seen:
            proposals.refresh_if_quick(layer)
        waiting = hands.waiting(layer, asked).select_related("task__document")
        return Response(page_at_once(request, waiting, partial(_views, layer)))


class NextConflicts(APIView):
    @described("next_conflicts", body=hands.Wish, returns=cards.Hand)
    def post(self, request: Call, slug: str) -> Response:
        """Lease the next few conflicts, in place of those that you held, with their context."""
        layer, wish = layer_and_body(request, slug, Role.ADJUDICATOR, hands.Wish)
        return Response(hands.deal(layer=layer, user=request.user, wish=wish))


class ConflictDecision(APIView):
    @described("decide_conflict", body=Answer, returns=Decided)
    def put(self, request: Call, id: int) -> Response:
        """Settle a conflict: no spans for "no entity", or one with `unknown` for gold unknown.

        With the `signature` that it was listed with, 409 if its readings have changed since.
        """
        conflict = access.conflict(request.user, id)
        answer = body(request, Answer).about(conflict)
        step = decisions.decide(conflict=conflict, by=request.user, **answer)
        return Response(Decided(id, step.id, step.left_out) if step else Decided(id))


class Later(APIView):
    @described("postpone_conflict", status=204)
    def post(self, request: Call, id: int) -> Response:
        """Leave a conflict for later: it is dealt after all the others."""
        leases.postpone(access.conflict(request.user, id))
        return Response(status=204)


class Alike(APIView):
    @described("list_alike_conflicts", returns=AlikeConflicts)
    def get(self, request: Call, id: int) -> Response:
        """Other open conflicts with the same phrase and readings: the first 200."""
        same = hands.alike(access.conflict(request.user, id), request.user)
        return Response(in_context(same))


class Proposals(APIView):
    @described("preview_proposals", query=Threshold, returns=taking.TakingPreview)
    def get(self, request: Call, slug: str) -> Response:
        """How many proposals reach a confidence, how many are likely wrong, and a sample."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, Threshold)
        return Response(taking.preview(layer, request.user, asked.above))

    @described("take_proposals", body=Taking, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Take them all, as one step. The `id` in the job's result is the step's."""
        layer, asked = layer_and_body(request, slug, Role.ADJUDICATOR, Taking)
        return started(
            taking.new_job(layer=layer, by=request.user, above=asked.above, count=asked.count)
        )


def in_context(same: QuerySet[Conflict] | QuerySet[Suspicion]) -> AlikeConflicts:
    rows = same.order_by("id").values_list(
        "id", "task__document__external_id", "task__document__text", "start", "end"
    )
    shown = [
        AlikeConflict(pk, name, text[first:start], text[end:last])
        for pk, name, text, start, end in rows[: hands.MOST_ALIKE].iterator(20)
        for first, last in [with_context(text, start, end, AROUND)]
    ]
    return AlikeConflicts(same.count(), shown)


def _views(layer: Layer, rows: Sequence[Conflict]) -> list[ConflictView]:
    labels, checked = layer.label_set, proposals.outlook(layer).checked
    readings = {row.id: conflicts.readings_of(row, labels) for row in rows}
    names = cards.names_in(reading for found in readings.values() for reading in found)
    return [
        ConflictView(
            id=row.id,
            task=row.task_id,
            document=row.task.document.external_id,
            start=row.start,
            end=row.end,
            kind=row.kind,
            phrase=row.phrase,
            signature=row.signature,
            candidates=[
                Candidate(reading.spans, [names[pk] for pk in reading.by])
                for reading in readings[row.id]
            ],
            proposal=Proposal(labels.unpack(row.proposal), row.confidence, checked),
        )
        for row in rows
    ]


urlpatterns = [
    path("projects/<str:slug>/conflicts", Conflicts.as_view(), name="conflicts"),
    path("projects/<str:slug>/conflicts/next", NextConflicts.as_view(), name="next-conflicts"),
    path("projects/<str:slug>/proposals", Proposals.as_view(), name="proposals"),
    path("conflicts/<int:id>/decision", ConflictDecision.as_view(), name="decision"),
    path("conflicts/<int:id>/later", Later.as_view(), name="postpone"),
    path("conflicts/<int:id>/alike", Alike.as_view(), name="alike"),
]
