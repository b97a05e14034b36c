"""Taggers: their versions, training, pre-tagging and the loop."""

from datetime import datetime
from functools import partial
from typing import Any

import msgspec
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, LayerQuery, layer_and_body, layer_in_query
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_of
from annotation.domain.quality import crosschecks
from annotation.domain.taggers import loop, options, pretagging, training, versions
from annotation.models import Loop, Role, TaggerVersion
from tagging.errors import InputError
from tagging.spans import QuotedSpan


class VersionView(msgspec.Struct):
    name: str
    tagger: str
    in_use: bool
    automatic: bool  # the loop trained it
    kept: bool  # its files are there, so it can tag and be downloaded
    note: str
    data: dict[str, Any]
    contract: dict[str, Any]
    scores: dict[str, Any]
    created: datetime
    settings: dict[str, Any] | None = None  # left out of lists

    @classmethod
    def of(cls, version: TaggerVersion, *, whole: bool = True) -> "VersionView":
        names = [name for name in cls.__struct_fields__ if whole or name != "settings"]
        return cls(**{name: getattr(version, name) for name in names})


class PretagOptions(msgspec.Struct, forbid_unknown_fields=True):
    layer: str | None = None
    tagger: str | None = None  # a tagger or a version


class TextToTag(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    layer: str | None = None
    version: str | None = None  # by default, the one in use


class TaggedText(msgspec.Struct):
    version: str
    spans: list[QuotedSpan]


class LoopView(msgspec.Struct):
    on: bool
    tagger: str

    @classmethod
    def of(cls, row: Loop) -> "LoopView":
        return cls(row.on, row.tagger)


def _version(request: Call, slug: str, name: str) -> TaggerVersion:
    return get_object_or_404(layer_in_query(request, slug, Role.ADMIN).taggers, name=name)


class Versions(APIView):
    @described("list_taggers", query=LayerQuery, returns=Page[VersionView])
    def get(self, request: Call, slug: str) -> Response:
        """A layer's tagger versions, the newest first."""
        found = versions.of_layer(layer_in_query(request, slug, Role.ADMIN))
        return Response(page_of(request, found, partial(VersionView.of, whole=False)))

    @described("train_tagger", body=options.TrainingOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Train a version and put it in use. Only an admin of the installation may name a model."""
        layer, chosen = layer_and_body(request, slug, Role.ADMIN, options.TrainingOptions)
        return started(training.new_job(layer=layer, chosen=chosen, by=request.user))


class OneVersion(APIView):
    @described("get_tagger", query=LayerQuery, returns=VersionView)
    def get(self, request: Call, slug: str, name: str) -> Response:
        """A version with its data, contract and settings."""
        return Response(VersionView.of(_version(request, slug, name)))

    @described("remove_tagger", query=LayerQuery, status=204)
    def delete(self, request: Call, slug: str, name: str) -> Response:
        """Remove a version's files. Its scores and its suggestions stay."""
        versions.remove_files(version=_version(request, slug, name), by=request.user)
        return Response(status=204)


class UseVersion(APIView):
    @described("use_tagger", query=LayerQuery, returns=VersionView)
    def post(self, request: Call, slug: str, name: str) -> Response:
        """Put a version in use."""
        version = _version(request, slug, name)
        versions.use(version=version, by=request.user)
        return Response(VersionView.of(version))


class DownloadVersion(APIView):
    @described("download_tagger", query=LayerQuery, returns=bytes)
    def get(self, request: Call, slug: str, name: str) -> FileResponse:
        """The file that `tagging.taggers.load` reads."""
        file = versions.download(_version(request, slug, name), by=request.user)
        return FileResponse(file.open("rb"), as_attachment=True, filename=f"{name}.zip")


class Tag(APIView):
    @described("tag_text", body=TextToTag, returns=TaggedText)
    def post(self, request: Call, slug: str) -> Response:
        """A version's spans for any text. Nothing is stored."""
        layer, asked = layer_and_body(request, slug, Role.ADMIN, TextToTag)
        version = (
            get_object_or_404(versions.of_layer(layer), name=asked.version)
            if asked.version
            else versions.in_use(layer)
        )
        if version is None:
            raise InputError(f"“{layer.name}” has no tagger in use. Train one first.")
        spans = [
            QuotedSpan(**msgspec.structs.asdict(span), text=asked.text[span.start : span.end])
            for span in versions.tag_text(version, asked.text)
        ]
        return Response(TaggedText(version.name, spans))


class Pretag(APIView):
    @described("pretag", body=PretagOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Give every unfinished task the suggestions of a tagger, which is put in use."""
        layer, chosen = layer_and_body(request, slug, Role.ADMIN, PretagOptions)
        return started(pretagging.new_job(layer=layer, tagger=chosen.tagger, by=request.user))


class Crosscheck(APIView):
    @described("crosscheck_gold", query=LayerQuery, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Have a cross-validated tagger look through the gold for suspected errors."""
        layer = layer_in_query(request, slug, Role.ADMIN)
        return started(crosschecks.check_gold.new(layer=layer, by=request.user))


class TheLoop(APIView):
    @described("get_loop", query=LayerQuery, returns=LoopView)
    def get(self, request: Call, slug: str) -> Response:
        """Whether a layer's tagger learns and pre-tags by itself."""
        return Response(LoopView.of(loop.of_layer(layer_in_query(request, slug, Role.ADMIN))))

    @described("change_loop", query=LayerQuery, body=loop.LoopFields, returns=LoopView)
    def patch(self, request: Call, slug: str) -> Response:
        """Turn the loop on or off, or choose its tagger."""
        layer = layer_in_query(request, slug, Role.ADMIN)
        changed = loop.change(layer=layer, fields=body(request, loop.LoopFields), by=request.user)
        return Response(LoopView.of(changed))


_ONE = "projects/<str:slug>/taggers/<str:name>"
urlpatterns = [
    path("projects/<str:slug>/taggers", Versions.as_view(), name="taggers"),
    path(_ONE, OneVersion.as_view(), name="tagger"),
    path(f"{_ONE}/use", UseVersion.as_view(), name="use-tagger"),
    path(f"{_ONE}/download", DownloadVersion.as_view(), name="download-tagger"),
    path("projects/<str:slug>/tag", Tag.as_view(), name="tag"),
    path("projects/<str:slug>/pretag", Pretag.as_view(), name="pretag"),
    path("projects/<str:slug>/crosscheck", Crosscheck.as_view(), name="crosscheck"),
    path("projects/<str:slug>/loop", TheLoop.as_view(), name="loop"),
]
