"""Adjudication beyond the queue: whole documents, reviews, gold unknowns and undoing."""

from functools import partial

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_in_query
from annotation.api.conflicts import Reason
from annotation.api.description import described
from annotation.api.jobs import started
from annotation.api.paging import Page, page_at_once, page_of
from annotation.domain.adjudicating import decisions, dossier, reviews, steps, trail
from annotation.domain.identity import access
from annotation.models import Action, Annotation, GoldSpan, Role, Task
from tagging.spans import QuotedSpan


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

    @classmethod
    def of(cls, task: Task) -> "ReviewView":
        return cls(task.id, task.document.external_id, task.state, task.flagged)


class UnknownView(msgspec.Struct):
    task: int
    document: str
    start: int
    end: int
    phrase: str

    @classmethod
    def of(cls, span: GoldSpan) -> "UnknownView":
        return cls(span.task_id, span.task.document.external_id, span.start, span.end, span.phrase)


class WholeTask(APIView):
    @described("get_task", returns=dossier.Dossier)
    def get(self, request: Call, id: int) -> Response:
        """A document with everyone's spans, its gold and how that came to be, and its history."""
        return Response(dossier.of(_task(request, id)))


class TaskGold(APIView):
    @described("edit_gold", body=GoldEdit, returns=GoldEdited)
    def patch(self, request: Call, id: int) -> Response:
        """Remove and add gold spans, agreed ones too. 409 if the gold there has changed."""
        task = _task(request, id)
        edit = msgspec.structs.asdict(body(request, GoldEdit))
        step = decisions.edit(task=task, by=request.user, **edit)
        return Response(GoldEdited(step.id if step else None))


class Approve(APIView):
    @described("approve_task", body=Approval, returns=Approved)
    def post(self, request: Call, id: int) -> Response:
        """Say that you have read the document. 409 if its `revision` has changed since."""
        task = _task(request, id)
        reviews.approve(task=task, by=request.user, revision=body(request, Approval).revision)
        return Response(Approved(reviews.after(task)))


class ReturnAnnotation(APIView):
    @described("send_annotation_back", body=SendBack, status=204)
    def post(self, request: Call, id: int) -> Response:
        """Send submitted work back to its annotator, with a comment."""
        annotation = get_object_or_404(Annotation.objects.select_related("task__layer"), id=id)
        access.require(request.user, annotation.task.layer.project_id, Role.ADJUDICATOR)
        comment = body(request, SendBack).comment
        reviews.send_back(annotation=annotation, comment=comment, by=request.user)
        return Response(status=204)


class Reviews(APIView):
    @described("list_reviews", query=LayerQuery, returns=Page[ReviewView])
    def get(self, request: Call, slug: str) -> Response:
        """The documents that wait to be read, or that are flagged."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        tasks = reviews.waiting(layer).select_related("document")
        return Response(page_of(request, tasks, ReviewView.of))


class Unknowns(APIView):
    @described("list_gold_unknowns", query=LayerQuery, returns=Page[UnknownView])
    def get(self, request: Call, slug: str) -> Response:
        """The gold unknowns."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        return Response(page_of(request, reviews.unknowns(layer), UnknownView.of))


class Steps(APIView):
    @described("list_steps", query=LayerQuery, returns=Page[trail.StepView])
    def get(self, request: Call, slug: str) -> Response:
        """Decisions, the latest first. Those that were made together are one step."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        ids = trail.step_ids(layer)
        return Response(page_at_once(request, ids, partial(trail.steps, layer)))


class OneStep(APIView):
    @described("undo_step", returns=steps.Undone)
    def delete(self, request: Call, id: int) -> Response:
        """Undo a step. One of over 500 decisions answers 202 with a job, whose result is this."""
        step = get_object_or_404(Action.objects.exclude(layer=None), id=id)
        access.require(request.user, step.project_id or 0, Role.ADJUDICATOR)
        if steps.is_large(step):
            return started(steps.undo_job(step=step, by=request.user))
        return Response(steps.undo(step=step, by=request.user))


def _task(request: Call, pk: int) -> Task:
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
