"""Normalization and tokenization versions, the playground and the vocabulary."""

from datetime import datetime
from typing import Any

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_and_body
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.domain.actions import log
from annotation.domain.identity import access
from annotation.domain.text import playground, retokenizing, token_edits
from annotation.domain.text.playground import Cuttings, Sample, VocabularySize
from annotation.domain.text.retokenizing import TextChange
from annotation.models import Project, Role, Tokenization, Vocabulary


class TextVersion(msgspec.Struct):
    version: int
    in_use: bool
    normalize: list[str]
    tokenizer: str
    settings: dict[str, Any]
    libraries: dict[str, str]
    created: datetime

    @classmethod
    def of(cls, project: Project, row: Tokenization, number: int) -> "TextVersion":
        return cls(
            version=number,
            in_use=row.id == project.tokenization_id,
            normalize=row.normalization.steps,
            tokenizer=row.tokenizer,
            settings=row.settings,
            libraries=row.libraries,
            created=row.created,
        )


class TextVersions(APIView):
    @described("list_text_versions", returns=list[TextVersion])
    def get(self, request: Call, slug: str) -> Response:
        """The project's versions of normalization and tokenization."""
        project = access.project(request.user, slug, Role.ADMIN)
        versions = enumerate(retokenizing.versions(project), start=1)
        return Response([TextVersion.of(project, each, number) for number, each in versions])

    @described("retokenize", body=TextChange, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Move to another version or, with `dry_run`, see what that would do."""
        project = access.project(request.user, slug, Role.ADMIN)
        change = body(request, TextChange)
        return started(retokenizing.new_job(project=project, change=change, by=request.user))


class LookAgain(APIView):
    @described("move_tags", body=LayerQuery, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Move a token layer's finished tasks to the present tokens, and into review."""
        layer, _ = layer_and_body(request, slug, Role.ADMIN, LayerQuery)
        return started(token_edits.look_again.new(layer=layer, by=request.user))


class Playground(APIView):
    @described("cut_text", body=Sample, returns=Cuttings)
    def post(self, request: Call, slug: str) -> Response:
        """Any text as words, sentences, subwords and characters."""
        project = access.project(request.user, slug, Role.ADMIN)
        return Response(playground.cut(project, body(request, Sample), request.user))


class ProjectVocabulary(APIView):
    @described("download_vocabulary", returns=bytes)
    def get(self, request: Call, slug: str) -> HttpResponse:
        """The project's byte-pair vocabulary and its merges, as a tokenizer.json."""
        project = access.project(request.user, slug, Role.ADMIN)
        serialized = get_object_or_404(Vocabulary, project=project).serialized
        log("vocabulary:downloaded", by=request.user, project=project)
        attachment = {"Content-Disposition": 'attachment; filename="tokenizer.json"'}
        return HttpResponse(serialized, "application/octet-stream", headers=attachment)

    @described("learn_vocabulary", body=VocabularySize, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Learn a byte-pair vocabulary from the project's text."""
        project = access.project(request.user, slug, Role.ADMIN)
        params = {"size": body(request, VocabularySize).size}
        return started(
            playground.learn_vocabulary.new(project=project, by=request.user, params=params)
        )


urlpatterns = [
    path("projects/<str:slug>/text/versions", TextVersions.as_view(), name="text-versions"),
    path("projects/<str:slug>/text/look-again", LookAgain.as_view(), name="look-again"),
    path("projects/<str:slug>/text/playground", Playground.as_view(), name="playground"),
    path("projects/<str:slug>/text/vocabulary", ProjectVocabulary.as_view(), name="vocabulary"),
]
