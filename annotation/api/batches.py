"""Batches, and the tasks that have stalled in them."""

from typing import Annotated

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import LAYER, Call, layer_in_path
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.api.paging import Page, page_of
from annotation.domain.annotating import batches, stalled
from annotation.domain.annotating.batches import BatchFields, Fraction
from annotation.domain.identity import access
from annotation.models import Annotation, Batch, Job, Role


class NewBatch(msgspec.Struct, forbid_unknown_fields=True):
    """`take` is the size of a random sample of the main batch's untouched documents."""

    batch: BatchFields
    take: Annotated[int, msgspec.Meta(ge=0, le=batches.LARGEST_SAMPLE)] = 0


class NewPilot(msgspec.Struct, forbid_unknown_fields=True):
    people: list[str]
    size: Annotated[int, msgspec.Meta(ge=1, le=batches.LARGEST_SAMPLE)] = 100
    then_doubled: Fraction = 0.15


class BatchSettings(msgspec.Struct):
    """`job` is the one that the call began, if any. In a small project it has ended already."""

    id: int
    name: str
    priority: int
    paused: bool
    annotators: int
    doubled_share: float
    review_share: float
    suggestions: bool
    order: str
    people: list[str]
    job: JobView | None

    @classmethod
    def of(cls, batch: Batch, job: Job | None = None) -> "BatchSettings":
        return cls(
            id=batch.id,
            name=batch.name,
            priority=batch.priority,
            paused=batch.paused,
            annotators=batch.annotators,
            doubled_share=batch.doubled_share,
            review_share=batch.review_share,
            suggestions=batch.suggestions,
            order=batch.order,
            people=sorted(user.username for user in batch.people.all()),
            job=JobView.of(job) if job else None,
        )


class BatchReport(msgspec.Struct):
    batch: BatchSettings
    tasks: dict[str, int]  # by state
    stuck: int  # tasks that no annotator is left to take


class SkippedTask(msgspec.Struct):
    id: int
    document: str
    annotator: str
    reason: str

    @classmethod
    def of(cls, skip: Annotation) -> "SkippedTask":
        return cls(skip.id, skip.task.document.external_id, skip.annotator.username, skip.note)


class ChosenSkips(msgspec.Struct, forbid_unknown_fields=True):
    ids: Annotated[list[int], msgspec.Meta(max_length=1000)] | None = None


class TaskCount(msgspec.Struct):
    tasks: int


class Batches(APIView):
    @described("list_batches", returns=list[BatchSettings])
    def get(self, request: Call, slug: str, layer: str) -> Response:
        """The layer's batches, the most urgent first."""
        found = layer_in_path(request, slug, layer).batches.prefetch_related("people")
        return Response([BatchSettings.of(batch) for batch in found])

    @described("create_batch", body=NewBatch, returns=BatchSettings, status=201)
    def post(self, request: Call, slug: str, layer: str) -> Response:
        """Make a batch."""
        found = layer_in_path(request, slug, layer)
        new = body(request, NewBatch)
        made = batches.create(layer=found, fields=new.batch, take=new.take, by=request.user)
        return Response(BatchSettings.of(*made), 201)


class Pilots(APIView):
    @described("start_pilot", body=NewPilot, returns=BatchSettings, status=201)
    def post(self, request: Call, slug: str, layer: str) -> Response:
        """Put these people on the same sample first, and then double a share of the main batch."""
        found = layer_in_path(request, slug, layer)
        new = msgspec.structs.asdict(body(request, NewPilot))
        made = batches.pilot(layer=found, **new, by=request.user)
        return Response(BatchSettings.of(*made), 201)


class OneBatch(APIView):
    @described("get_batch", returns=BatchReport)
    def get(self, request: Call, id: int) -> Response:
        """A batch, with the counts of its tasks."""
        batch = _batch(request, id)
        counts = batches.counts(batch.layer)[batch.id]
        stuck = stalled.stuck(batch.layer).filter(batch=batch).count()
        return Response(BatchReport(BatchSettings.of(batch), counts, stuck))

    @described("change_batch", body=BatchFields, returns=BatchSettings)
    def patch(self, request: Call, id: int) -> Response:
        """Change a batch, and with it the tasks that still wait for annotators."""
        batch = _batch(request, id)
        job = batches.change(batch=batch, fields=body(request, BatchFields), by=request.user)
        return Response(BatchSettings.of(batch, job))

    @described("dissolve_batch", returns=JobView, status=202)
    def delete(self, request: Call, id: int) -> Response:
        """Give the batch's tasks to the main batch, and delete it."""
        job = batches.dissolve(batch=_batch(request, id), by=request.user)
        return accepted(job)


class MakeDo(APIView):
    @described("finish_stuck_tasks", returns=TaskCount)
    def post(self, request: Call, id: int) -> Response:
        """Let the tasks that no annotator is left to take go on with the annotations they have."""
        count = stalled.make_do(batch=_batch(request, id), by=request.user)
        return Response(TaskCount(count))


class Skips(APIView):
    @described("list_skips", returns=Page[SkippedTask])
    def get(self, request: Call, slug: str, layer: str) -> Response:
        """Why tasks that still wait for annotators were skipped."""
        rows = stalled.skipped(layer_in_path(request, slug, layer))
        return Response(page_of(request, rows, SkippedTask.of))

    @described("hand_skips_out_again", body=ChosenSkips, returns=TaskCount)
    def post(self, request: Call, slug: str, layer: str) -> Response:
        """Give the skipped tasks with these ids, or all, back to those who skipped them."""
        found = layer_in_path(request, slug, layer)
        ids = body(request, ChosenSkips).ids
        return Response(TaskCount(stalled.hand_out_again(layer=found, ids=ids, by=request.user)))


def _batch(request: Call, pk: int) -> Batch:
    batch = get_object_or_404(Batch.objects.select_related("layer"), id=pk)
    access.require(request.user, batch.layer.project_id, Role.ADMIN)
    return batch


urlpatterns = [
    path(f"{LAYER}/batches", Batches.as_view(), name="batches"),
    path(f"{LAYER}/pilots", Pilots.as_view(), name="pilots"),
    path(f"{LAYER}/skips", Skips.as_view(), name="skips"),
    path("batches/<int:id>", OneBatch.as_view(), name="batch"),
    path("batches/<int:id>/make-do", MakeDo.as_view(), name="make-do"),
]
