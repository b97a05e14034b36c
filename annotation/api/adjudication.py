"""Adjudication beyond the queue: whole documents, reviews, gold unknowns and undoing."""

from collections.abc import Sequence

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.conflicts import Reason
from annotation.api.description import described
from annotation.api.jobs import accepted
from annotation.api.paging import Page, Paged, page_of
from annotation.domain.adjudicating import decisions, dossier, reviews, steps, trail
from annotation.domain.identity import access
from annotation.models import Action, Annotation, GoldSpan, Role, Task
from tagging.spans import QuotedSpan


class AdjudicationQuery(Paged):
    layer: str | None = None


class GoldEdit(msgspec.Struct):
    removed: list[QuotedSpan] = []
    added: list[QuotedSpan] = []
    reason: Reason = ""


class GoldEdited(msgspec.Struct):
    step: int | None  # for undoing it; none if the gold was so already


class Approval(msgspec.Struct):
    revision: int | None = None


class Approved(msgspec.Struct):
    next_review: int | None


class SendBack(msgspec.Struct):
    comment: Reason


class ReviewView(msgspec.Struct):
    task: int
    document: str
    state: str
    flagged: bool


class UnknownView(msgspec.Struct):
    task: int
    document: str
    start: int
    end: int
    phrase: str


class WholeTask(APIView):
    @described("get_task", returns=dossier.Dossier)
    def get(self, request: Request, id: int) -> Response:
        """A document with everyone's spans, its gold and how that came to be, and its history."""
        return Response(dossier.of(_task(request, id)))


class TaskGold(APIView):
    @described("edit_gold", body=GoldEdit, returns=GoldEdited)
    def patch(self, request: Request, id: int) -> Response:
        """Remove and add gold spans, agreed ones too. 409 if the gold there has changed."""
        task, by = _task(request, id), access.person(request.user)
        step = decisions.edit(task=task, by=by, **msgspec.structs.asdict(body(request, GoldEdit)))
        return Response(GoldEdited(step.id if step else None))


class Approve(APIView):
    @described("approve_task", body=Approval, returns=Approved)
    def post(self, request: Request, id: int) -> Response:
        """Say that you have read the document. 409 if its `revision` has changed since."""
        task, by = _task(request, id), access.person(request.user)
        reviews.approve(task=task, by=by, revision=body(request, Approval).revision)
        return Response(Approved(reviews.after(task)))


class ReturnAnnotation(APIView):
    @described("send_annotation_back", body=SendBack, status=204)
    def post(self, request: Request, id: int) -> Response:
        """Send submitted work back to its annotator, with a comment."""
        annotation = get_object_or_404(Annotation.objects.select_related("task__layer"), id=id)
        access.require(request.user, annotation.task.layer.project_id, Role.ADJUDICATOR)
        comment, by = body(request, SendBack).comment, access.person(request.user)
        reviews.send_back(annotation=annotation, comment=comment, by=by)
        return Response(status=204)


class Reviews(APIView):
    @described("list_reviews", query=AdjudicationQuery, returns=Page[ReviewView])
    def get(self, request: Request, slug: str) -> Response:
        """The documents that wait to be read, or that are flagged."""

        def show(tasks: Sequence[Task]) -> list[ReviewView]:
            return [ReviewView(t.id, t.document.external_id, t.state, t.flagged) for t in tasks]

        asked = query(request, AdjudicationQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        tasks = reviews.waiting(layer).select_related("document")
        return Response(page_of(request, tasks, asked, show))


class Unknowns(APIView):
    @described("list_gold_unknowns", query=AdjudicationQuery, returns=Page[UnknownView])
    def get(self, request: Request, slug: str) -> Response:
        """The gold unknowns."""

        def show(rows: Sequence[GoldSpan]) -> list[UnknownView]:
            return [
                UnknownView(r.task_id, r.task.document.external_id, r.start, r.end, r.phrase)
                for r in rows
            ]

        asked = query(request, AdjudicationQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        return Response(page_of(request, reviews.unknowns(layer), asked, show))


class Steps(APIView):
    @described("list_steps", query=AdjudicationQuery, returns=Page[trail.StepView])
    def get(self, request: Request, slug: str) -> Response:
        """Decisions, the latest first. Those that were made together are one step."""
        asked = query(request, AdjudicationQuery)
        layer = access.layer(request.user, slug, asked.layer, Role.ADJUDICATOR)
        ids = trail.step_ids(layer)
        return Response(page_of(request, ids, asked, lambda page: trail.steps(layer, page)))


class OneStep(APIView):
    @described("undo_step", returns=steps.Undone)
    def delete(self, request: Request, id: int) -> Response:
        """Undo a step. One of over 500 decisions answers 202 with a job, whose result is this."""
        step = get_object_or_404(Action.objects.exclude(layer=None), id=id)
        access.require(request.user, step.project_id or 0, Role.ADJUDICATOR)
        by = access.person(request.user)
        if steps.is_large(step):
            return accepted(steps.undo_job(step=step, by=by))
        return Response(steps.undo(step=step, by=by))


def _task(request: Request, pk: int) -> Task:
    task = get_object_or_404(Task.objects.select_related("document", "layer"), id=pk)
    access.require(request.user, task.layer.project_id, Role.ADJUDICATOR)
    return task


urlpatterns = [
    path("tasks/<int:id>", WholeTask.as_view(), name="task"),
    path("tasks/<int:id>/gold", TaskGold.as_view(), name="task-gold"),
    path("tasks/<int:id>/approve", Approve.as_view(), name="approve"),
    path("annotations/<int:id>/return", ReturnAnnotation.as_view(), name="send-back"),
    path("projects/<str:slug>/reviews", Reviews.as_view(), name="reviews"),
    path("projects/<str:slug>/unknowns", Unknowns.as_view(), name="unknowns"),
    path("projects/<str:slug>/steps", Steps.as_view(), name="steps"),
    path("steps/<int:id>", OneStep.as_view(), name="step"),
]
