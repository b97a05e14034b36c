"""Layers, with their rules and guidelines."""

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body, query
from annotation.api.description import described
from annotation.api.jobs import JobView
from annotation.domain.identity import access
from annotation.domain.setup import guidelines, layer_rules, starting
from annotation.domain.setup.guidelines import GuidelineChanges
from annotation.domain.setup.layer_rules import LayerFields
from annotation.domain.setup.starting import LayerPlan
from annotation.models import Job, Layer, Role
from tagging.errors import InputError


class LayerSettings(msgspec.Struct):
    """`job` is the one that the call began, if any. In a small project it has ended already."""

    name: str
    kind: str
    version: int
    blind_share: float
    overlap: bool
    merge_adjacent: bool
    edge_punctuation: bool
    snap: bool
    job: JobView | None = None

    @classmethod
    def of(cls, layer: Layer, job: Job | None = None) -> "LayerSettings":
        fields = {name: getattr(layer, name) for name in cls.__struct_fields__[:-1]}
        return cls(**fields, job=JobView.of(job) if job else None)


class GuidelineVersion(msgspec.Struct):
    version: int | None = None


class GuidelineEdit(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    based_on: int | None = None


class GuidelineText(msgspec.Struct):
    version: int
    text: str
    html: str
    changes: GuidelineChanges | None  # since the caller last submitted


class Layers(APIView):
    @described("list_layers", returns=list[LayerSettings])
    def get(self, request: Request, slug: str) -> Response:
        """The project's layers."""
        project = access.project(request.user, slug, Role.ANNOTATOR)
        return Response([LayerSettings.of(layer) for layer in project.layers.all()])

    @described("add_layer", body=LayerPlan, returns=LayerSettings, status=201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a layer over the project's documents."""
        project, by = access.project(request.user, slug, Role.ADMIN), access.person(request.user)
        made = starting.add_layer(project=project, plan=body(request, LayerPlan), by=by)
        return Response(LayerSettings.of(*made), 201)


class OneLayer(APIView):
    @described("get_layer_settings", returns=LayerSettings)
    def get(self, request: Request, slug: str, layer: str) -> Response:
        """A layer's rules."""
        return Response(LayerSettings.of(layer_in_path(request, slug, layer, Role.ANNOTATOR)))

    @described("change_layer", body=LayerFields, returns=LayerSettings)
    def patch(self, request: Request, slug: str, layer: str) -> Response:
        """Change a layer. Stricter rules are set by a job, which fails if work breaks them."""
        found, by = layer_in_path(request, slug, layer), access.person(request.user)
        job = layer_rules.change(layer=found, fields=body(request, LayerFields), by=by)
        if job and job.state == Job.State.FAILED:
            raise InputError(job.error)
        found.refresh_from_db()
        return Response(LayerSettings.of(found, job))


class TakeDocuments(APIView):
    @described("add_documents_to_layer", returns=JobView, status=202)
    def post(self, request: Request, slug: str, layer: str) -> Response:
        """Give the layer the documents that were imported to the project's other layers."""
        found, by = layer_in_path(request, slug, layer), access.person(request.user)
        return Response(JobView.of(starting.take_documents(layer=found, by=by)), 202)


class Guidelines(APIView):
    @described("get_guidelines", query=GuidelineVersion, returns=GuidelineText)
    def get(self, request: Request, slug: str, layer: str) -> Response:
        """The guidelines as they stand, or as they stood under a version of the layer."""
        found = layer_in_path(request, slug, layer, Role.ANNOTATOR)
        return _guidelines(request, found, query(request, GuidelineVersion).version)

    @described("write_guidelines", body=GuidelineEdit, returns=GuidelineText)
    def put(self, request: Request, slug: str, layer: str) -> Response:
        """Write a new version, in Markdown. 409 if `based_on` is no longer the newest."""
        found, edit = layer_in_path(request, slug, layer), body(request, GuidelineEdit)
        by = access.person(request.user)
        guidelines.write(layer=found, text=edit.text, based_on=edit.based_on, by=by)
        return _guidelines(request, found, None)


def layer_in_path(request: Request, slug: str, name: str, role: Role = Role.ADMIN) -> Layer:
    return get_object_or_404(access.project(request.user, slug, role).layers, name=name)


def _guidelines(request: Request, layer: Layer, version: int | None) -> Response:
    found = guidelines.current(layer, version)
    version, text = (found.version, found.text) if found else (0, "")
    changes = guidelines.changes_for(layer, access.person(request.user))
    return Response(GuidelineText(version, text, guidelines.render(text), changes))


LAYER = "projects/<str:slug>/layers/<str:layer>"

urlpatterns = [
    path("projects/<str:slug>/layers", Layers.as_view(), name="layers"),
    path(LAYER, OneLayer.as_view(), name="layer-settings"),
    path(f"{LAYER}/tasks", TakeDocuments.as_view(), name="layer-tasks"),
    path(f"{LAYER}/guidelines", Guidelines.as_view(), name="guidelines"),
]
