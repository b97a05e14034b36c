"""Layers, with their rules and guidelines."""

import msgspec
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import LAYER, Call, layer_in_path
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain.identity import access
from annotation.domain.setup import guidelines, layer_rules, starting
from annotation.domain.setup.guidelines import GuidelineChanges
from annotation.domain.setup.layer_rules import LayerFields
from annotation.domain.setup.starting import LayerPlan
from annotation.fields import query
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
        shown = msgspec.convert(layer, cls, from_attributes=True)
        shown.job = JobView.of(job) if job else None
        return shown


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
    def get(self, request: Call, slug: str) -> Response:
        """The project's layers."""
        project = access.project(request.user, slug, Role.ANNOTATOR)
        return Response([LayerSettings.of(layer) for layer in project.layers.all()])

    @described("add_layer", body=LayerPlan, returns=LayerSettings, status=201)
    def post(self, request: Call, slug: str) -> Response:
        """Add a layer over the project's documents."""
        project = access.project(request.user, slug, Role.ADMIN)
        made = starting.add_layer(project=project, plan=body(request, LayerPlan), by=request.user)
        return Response(LayerSettings.of(*made), 201)


class OneLayer(APIView):
    @described("get_layer_settings", returns=LayerSettings)
    def get(self, request: Call, slug: str, layer: str) -> Response:
        """A layer's rules."""
        return Response(LayerSettings.of(layer_in_path(request, slug, layer, Role.ANNOTATOR)))

    @described("change_layer", body=LayerFields, returns=LayerSettings)
    def patch(self, request: Call, slug: str, layer: str) -> Response:
        """Change a layer. Stricter rules are set by a job, which fails if work breaks them."""
        found = layer_in_path(request, slug, layer)
        job = layer_rules.change(layer=found, fields=body(request, LayerFields), by=request.user)
        if job and job.state == Job.State.FAILED:
            raise InputError(job.error)
        found.refresh_from_db()
        return Response(LayerSettings.of(found, job))


class TakeDocuments(APIView):
    @described("add_documents_to_layer", returns=JobView, status=202)
    def post(self, request: Call, slug: str, layer: str) -> Response:
        """Give the layer the documents that were imported to the project's other layers."""
        found = layer_in_path(request, slug, layer)
        return accepted(starting.take_documents(layer=found, by=request.user))


class Guidelines(APIView):
    @described("get_guidelines", query=GuidelineVersion, returns=GuidelineText)
    def get(self, request: Call, slug: str, layer: str) -> Response:
        """The guidelines as they stand, or as they stood under a version of the layer."""
        found = layer_in_path(request, slug, layer, Role.ANNOTATOR)
        return _guidelines(request, found, query(request, GuidelineVersion).version)

    @described("write_guidelines", body=GuidelineEdit, returns=GuidelineText)
    def put(self, request: Call, slug: str, layer: str) -> Response:
        """Write a new version, in Markdown. 409 if `based_on` is no longer the newest."""
        found, edit = layer_in_path(request, slug, layer), body(request, GuidelineEdit)
        guidelines.write(layer=found, text=edit.text, based_on=edit.based_on, by=request.user)
        return _guidelines(request, found, None)


def _guidelines(request: Call, layer: Layer, version: int | None) -> Response:
    found = guidelines.current(layer, version)
    version, text = (found.version, found.text) if found else (0, "")
    changes = guidelines.changes_for(layer, request.user)
    return Response(GuidelineText(version, text, guidelines.render(text), changes))


urlpatterns = [
    path("projects/<str:slug>/layers", Layers.as_view(), name="layers"),
    path(LAYER, OneLayer.as_view(), name="layer-settings"),
    path(f"{LAYER}/tasks", TakeDocuments.as_view(), name="layer-tasks"),
    path(f"{LAYER}/guidelines", Guidelines.as_view(), name="guidelines"),
]
