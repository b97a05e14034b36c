"""Normalization and tokenization versions, corrections, the playground and the vocabulary."""

from datetime import datetime
from typing import Any

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain.actions import log
from annotation.domain.identity import access
from annotation.domain.setup import layers
from annotation.domain.text import playground, retokenizing, token_edits
from annotation.domain.text.playground import Cuttings, Sample, VocabularySize
from annotation.domain.text.retokenizing import TextChange
from annotation.domain.text.token_edits import TokenEdit
from annotation.models import Document, Role, Task, Vocabulary
from tagging.text.segmentation import Segments


class TextVersion(msgspec.Struct):
    version: int
    in_use: bool
    normalize: list[str]
    tokenizer: str
    settings: dict[str, Any]
    libraries: dict[str, str]
    created: datetime


class TagsToMove(msgspec.Struct):
    layer: str | None = None


class TextVersions(APIView):
    @described("list_text_versions", returns=list[TextVersion])
    def get(self, request: Request, slug: str) -> Response:
        """The project's versions of normalization and tokenization."""
        project = access.project(request.user, slug, Role.ADMIN)
        return Response(
            [
                TextVersion(
                    number,
                    each.id == project.tokenization_id,
                    each.normalization.steps,
                    each.tokenizer,
                    each.settings,
                    each.libraries,
                    each.created,
                )
                for number, each in enumerate(retokenizing.versions(project), start=1)
            ]
        )

    @described("retokenize", body=TextChange, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Move to another version or, with `dry_run`, see what that would do."""
        project = access.project(request.user, slug, Role.ADMIN)
        change, by = body(request, TextChange), access.person(request.user)
        return accepted(retokenizing.new_job(project=project, change=change, by=by))


class LookAgain(APIView):
    @described("move_tags", body=TagsToMove, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Move a token layer's finished tasks to the present tokens, and into review."""
        project = access.project(request.user, slug, Role.ADMIN)
        layer = layers.find(project, body(request, TagsToMove).layer)
        return accepted(token_edits.look_again.new(layer=layer, by=access.person(request.user)))


class Playground(APIView):
    @described("cut_text", body=Sample, returns=Cuttings)
    def post(self, request: Request, slug: str) -> Response:
        """Any text as words, sentences, subwords and characters."""
        project = access.project(request.user, slug, Role.ADMIN)
        sample = body(request, Sample)
        if sample.subwords:
            access.require_admin(request.user)  # a name reaches the hub, and a path the disk
        return Response(playground.cut(project, sample))


class ProjectVocabulary(APIView):
    @described("download_vocabulary", returns=bytes)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The project's byte-pair vocabulary and its merges, as a tokenizer.json."""
        project = access.project(request.user, slug, Role.ADMIN)
        serialized = get_object_or_404(Vocabulary, project=project).serialized
        log("vocabulary:downloaded", by=access.person(request.user), project=project)
        attachment = {"Content-Disposition": 'attachment; filename="tokenizer.json"'}
        return HttpResponse(serialized, "application/octet-stream", headers=attachment)

    @described("learn_vocabulary", body=VocabularySize, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Learn a byte-pair vocabulary from the project's text."""
        project = access.project(request.user, slug, Role.ADMIN)
        params, by = {"size": body(request, VocabularySize).size}, access.person(request.user)
        return accepted(playground.learn_vocabulary.new(project=project, by=by, params=params))


class TaskTokens(APIView):
    @described("get_tokens", returns=Segments)
    def get(self, request: Request, id: int) -> Response:
        """The tokens and sentences of a task's document, under the present version."""
        return Response(token_edits.segments_of(_document(request, id)))

    @described("correct_tokens", body=TokenEdit, returns=Segments)
    def post(self, request: Request, id: int) -> Response:
        """Split or join tokens or sentences."""
        document, by = _document(request, id), access.person(request.user)
        return Response(
            token_edits.correct(document=document, edit=body(request, TokenEdit), by=by)
        )


def _document(request: Request, task_id: int) -> Document:
    document = get_object_or_404(Task.objects.select_related("document"), id=task_id).document
    access.require(request.user, document.project_id, Role.ADMIN)
    return document


urlpatterns = [
    path("projects/<str:slug>/text/versions", TextVersions.as_view(), name="text-versions"),
    path("projects/<str:slug>/text/look-again", LookAgain.as_view(), name="look-again"),
    path("projects/<str:slug>/text/playground", Playground.as_view(), name="playground"),
    path("projects/<str:slug>/text/vocabulary", ProjectVocabulary.as_view(), name="vocabulary"),
    path("tasks/<int:id>/tokens", TaskTokens.as_view(), name="task-tokens"),
]
