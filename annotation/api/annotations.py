"""An annotator's own work."""

from typing import Annotated

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.description import described
from annotation.domain import access, annotations, queue
from annotation.domain.annotations import AnnotationView
from annotation.models import Annotation, Role
from tagging.spans import QuotedSpan


class NextQuery(msgspec.Struct):
    layer: str | None = None
    after: int | None = None


class Save(msgspec.Struct):
    revision: Annotated[int, msgspec.Meta(ge=0, le=2**30)]
    spans: list[QuotedSpan]
    submit: bool = False
    seconds: Annotated[float, msgspec.Meta(ge=0, le=10**7)] | None = None
    note: Annotated[str, msgspec.Meta(max_length=5000)] | None = None
    dismissed: list[QuotedSpan] | None = None


class Skip(msgspec.Struct):
    reason: Annotated[str, msgspec.Meta(max_length=5000)] = ""


class Saved(msgspec.Struct):
    id: int
    revision: int
    state: str


class Next(APIView):
    @described("next_task", query=NextQuery, returns=AnnotationView)
    def post(self, request: Request, slug: str) -> Response:
        """Your oldest unfinished task, or a lease on the next. 204 when none is left."""
        asked = query(request, NextQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ANNOTATOR)
        user = access.person(request.user)
        annotation = queue.next_annotation(layer=layer, user=user, after=asked.after)
        return Response(annotations.view(annotation)) if annotation else Response(status=204)


class OneAnnotation(APIView):
    @described("get_annotation", returns=AnnotationView)
    def get(self, request: Request, id: int) -> Response:
        """One of your own annotations."""
        return Response(annotations.view(own_annotation(request, id)))

    @described("save_annotation", body=Save, returns=Saved)
    def put(self, request: Request, id: int) -> Response:
        """Replace the spans. 409 with the current state if `revision` is stale."""
        annotation = own_annotation(request, id)
        annotations.save(annotation=annotation, **msgspec.structs.asdict(body(request, Save)))
        return Response(Saved(annotation.id, annotation.revision, annotation.state))


class SkipAnnotation(APIView):
    @described("skip_annotation", body=Skip, returns=Saved)
    def post(self, request: Request, id: int) -> Response:
        """Leave the task to someone else."""
        annotation = own_annotation(request, id)
        annotations.skip(annotation=annotation, reason=body(request, Skip).reason)
        return Response(Saved(annotation.id, annotation.revision, annotation.state))


def own_annotation(request: Request, pk: int) -> Annotation:
    user = access.person(request.user)
    annotation = get_object_or_404(
        Annotation.objects.select_related("task__document", "task__layer"), id=pk, annotator=user
    )
    access.require(user, annotation.task.layer.project_id, Role.ANNOTATOR)
    annotation.annotator = user
    return annotation


urlpatterns = [
    path("projects/<str:slug>/next", Next.as_view(), name="next"),
    path("annotations/<int:id>", OneAnnotation.as_view(), name="annotation"),
    path("annotations/<int:id>/skip", SkipAnnotation.as_view(), name="skip"),
]
