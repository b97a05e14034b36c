"""An annotator's own work."""

from datetime import UTC, datetime
from functools import partial
from typing import Annotated

import msgspec
from django.http import Http404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_and_body, layer_in_query
from annotation.api.description import described
from annotation.api.paging import Page, page_at_once
from annotation.domain.annotating import annotations, history, queue, workspace
from annotation.domain.annotating.annotations import AnnotationView
from annotation.domain.identity import access
from annotation.fields import query
from annotation.models import Annotation, Role
from tagging import limits
from tagging.dates import read_time
from tagging.errors import InputError
from tagging.spans import QuotedSpan, Value

Revision = Annotated[int, msgspec.Meta(ge=0, le=2**30)]


class NextQuery(LayerQuery):
    after: int | None = None


class Save(msgspec.Struct):
    revision: Revision
    spans: list[QuotedSpan]
    submit: bool = False
    seconds: Annotated[float, msgspec.Meta(ge=0, le=10**7)] | None = None
    note: Annotated[str, msgspec.Meta(max_length=5000)] | None = None
    dismissed: list[QuotedSpan] | None = None
    offer_values: bool = False  # to the spans that take a value and say nothing of it


class Skip(msgspec.Struct):
    reason: Annotated[str, msgspec.Meta(max_length=5000)] = ""
    revision: Revision | None = None


class Saved(msgspec.Struct):
    id: int
    revision: int
    state: str


class PaceQuery(LayerQuery):
    since: Annotated[datetime, msgspec.Meta(tz=True)] | None = None

    def __post_init__(self) -> None:
        """No database takes every offset and year that the format allows."""
        try:
            self.since = self.since and self.since.astimezone(UTC)
        except OverflowError:
            raise InputError("`since` must be within the years 1 to 9999.") from None


class LabelledQuote(msgspec.Struct):
    label: str
    text: str


class ValuesWanted(msgspec.Struct):
    quotes: Annotated[list[LabelledQuote], msgspec.Meta(max_length=limits.SPANS)]
    layer: str | None = None
    time: str | None = None  # the document's


class ValuesOffered(msgspec.Struct):
    values: list[Value | None]


class Next(APIView):
    @described("next_task", query=NextQuery, returns=AnnotationView, or_nothing=True)
    def post(self, request: Call, slug: str) -> Response:
        """Your oldest unfinished task, or a lease on the next. 204 when none is left."""
        layer = layer_in_query(request, slug, Role.ANNOTATOR)
        asked = query(request, NextQuery)
        annotation = queue.next_annotation(layer=layer, user=request.user, after=asked.after)
        return Response(annotations.view(annotation)) if annotation else Response(status=204)


class OneAnnotation(APIView):
    @described("get_annotation", returns=AnnotationView)
    def get(self, request: Call, id: int) -> Response:
        """One of your own annotations."""
        return Response(annotations.view(_annotation(request, id)))

    @described("save_annotation", body=Save, returns=Saved)
    def put(self, request: Call, id: int) -> Response:
        """Replace the spans. 409 with the current state if `revision` is stale."""
        annotation = _annotation(request, id)
        annotations.save(annotation=annotation, **msgspec.structs.asdict(body(request, Save)))
        return Response(Saved(annotation.id, annotation.revision, annotation.state))


class SkipAnnotation(APIView):
    @described("skip_annotation", body=Skip, returns=Saved)
    def post(self, request: Call, id: int) -> Response:
        """Leave the task to someone else."""
        annotation = _annotation(request, id)
        annotations.skip(annotation=annotation, **msgspec.structs.asdict(body(request, Skip)))
        return Response(Saved(annotation.id, annotation.revision, annotation.state))


class Lease(APIView):
    @described("leave_annotation", status=204)
    def delete(self, request: Call, id: int) -> Response:
        """Give up the lease on a task that you have not touched."""
        queue.leave(_annotation(request, id))
        return Response(status=204)


class OwnWork(APIView):
    @described("list_own_annotations", query=LayerQuery, returns=Page[history.PastWork])
    def get(self, request: Call, slug: str) -> Response:
        """Your own annotations, the newest first."""
        layer = layer_in_query(request, slug, Role.ANNOTATOR)
        rows = history.own_work(layer, request.user)
        return Response(page_at_once(request, rows, partial(history.listed, layer)))


class OwnPace(APIView):
    @described("get_own_pace", query=PaceQuery, returns=history.Pace)
    def get(self, request: Call, slug: str) -> Response:
        """How many tasks you have submitted since a time, and the median time of your latest."""
        layer = layer_in_query(request, slug, Role.ANNOTATOR)
        asked = query(request, PaceQuery)
        return Response(history.pace(layer, request.user, asked.since))


class Offers(APIView):
    @described("offer_values", body=ValuesWanted, returns=ValuesOffered)
    def post(self, request: Call, slug: str) -> Response:
        """The value that each quote plainly has under its label, or null. Nothing is stored."""
        layer, asked = layer_and_body(request, slug, Role.ANNOTATOR, ValuesWanted)
        time = asked.time and read_time(asked.time)
        offers = [workspace.offer(layer, each.label, each.text, time) for each in asked.quotes]
        return Response(ValuesOffered(offers))


def _annotation(request: Call, pk: int) -> Annotation:
    annotation = annotations.own(request.user, pk)
    if annotation is None:
        raise Http404
    access.require(request.user, annotation.task.layer.project_id, Role.ANNOTATOR)
    return annotation


urlpatterns = [
    path("projects/<str:slug>/next", Next.as_view(), name="next"),
    path("projects/<str:slug>/my-annotations", OwnWork.as_view(), name="my-annotations"),
    path("projects/<str:slug>/my-pace", OwnPace.as_view(), name="my-pace"),
    path("projects/<str:slug>/values", Offers.as_view(), name="offer-values"),
    path("annotations/<int:id>", OneAnnotation.as_view(), name="annotation"),
    path("annotations/<int:id>/skip", SkipAnnotation.as_view(), name="skip"),
    path("annotations/<int:id>/lease", Lease.as_view(), name="lease"),
]
