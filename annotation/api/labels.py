"""Labels."""

from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import LAYER, Call, layer_in_path
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain.annotating import rechecks, silences
from annotation.domain.identity import access
from annotation.domain.setup import label_fields, label_uses, labels, merging
from annotation.domain.setup.label_fields import LabelFields, Preset
from annotation.domain.setup.label_uses import LabelUses
from annotation.models import Label, Role


class NewLabels(msgspec.Struct, forbid_unknown_fields=True):
    labels: list[LabelFields] = []
    preset: str = ""


class MergeTarget(msgspec.Struct, forbid_unknown_fields=True):
    into: int


class LabelSettings(msgspec.Struct):
    id: int
    name: str
    key: str
    color: int
    group: str
    description: str
    examples: list[str]
    value_kind: str
    choices: list[str]
    attributes: list[dict[str, Any]]
    retired: bool

    @classmethod
    def of(cls, label: Label) -> "LabelSettings":
        return msgspec.convert(label, cls, from_attributes=True)


class LabelReport(msgspec.Struct):
    label: LabelSettings
    uses: LabelUses
    silent_documents: int  # that are finished, and say nothing about the label

    @classmethod
    def of(cls, label: Label) -> "LabelReport":
        silent = silences.silent_on(label).count()
        return cls(LabelSettings.of(label), label_uses.count(label), silent)


class Presets(APIView):
    @described("list_presets", returns=dict[str, Preset])
    def get(self, request: Call) -> Response:
        """The label sets that a layer can start from."""
        return Response(label_fields.presets())


class Labels(APIView):
    @described("list_labels", returns=list[LabelSettings])
    def get(self, request: Call, slug: str, layer: str) -> Response:
        """The layer's labels, the retired ones too."""
        found = layer_in_path(request, slug, layer, Role.ANNOTATOR)
        return Response([LabelSettings.of(label) for label in found.label_set.current])

    @described("add_labels", body=NewLabels, returns=list[LabelSettings], status=201)
    def post(self, request: Call, slug: str, layer: str) -> Response:
        """Add the labels that the layer lacks, and answer with those."""
        found, asked = layer_in_path(request, slug, layer), body(request, NewLabels)
        new = [*label_fields.of_preset(asked.preset, found.kind), *asked.labels]
        made = labels.add(layer=found, new=new, by=request.user)
        return Response([LabelSettings.of(label) for label in made], 201)


class OneLabel(APIView):
    @described("get_label", returns=LabelReport)
    def get(self, request: Call, id: int) -> Response:
        """A label with its uses, and how many finished documents say nothing about it."""
        return Response(LabelReport.of(_label(request, id)))

    @described("change_label", body=LabelFields, returns=LabelSettings)
    def patch(self, request: Call, id: int) -> Response:
        """Rename or change a label. Its old name goes on meaning it."""
        label = _label(request, id)
        labels.change(label=label, fields=body(request, LabelFields), by=request.user)
        return Response(LabelSettings.of(label))

    @described("retire_label", returns=LabelReport)
    def delete(self, request: Call, id: int) -> Response:
        """Retire a label. Its spans stay, and it can be restored."""
        label = _label(request, id)
        labels.retire(label=label, by=request.user)
        return Response(LabelReport.of(label))


class RestoreLabel(APIView):
    @described("restore_label", returns=LabelReport)
    def post(self, request: Call, id: int) -> Response:
        """Let a retired label be marked again."""
        label = _label(request, id)
        labels.restore(label=label, by=request.user)
        return Response(LabelReport.of(label))


class MergeLabel(APIView):
    @described("merge_label", body=MergeTarget, returns=JobView, status=202)
    def post(self, request: Call, id: int) -> Response:
        """Merge the label into another, for good. The job works gold and conflicts out again."""
        label, into = _label(request, id), _label(request, body(request, MergeTarget).into)
        job = merging.merge(label=label, into=into, by=request.user)
        return accepted(job)


class RecheckLabel(APIView):
    @described("recheck_for_label", returns=JobView, status=202)
    def post(self, request: Call, id: int) -> Response:
        """Have the finished documents that say nothing about the label read again."""
        job = rechecks.recheck_for(label=_label(request, id), by=request.user)
        return accepted(job)


class DeclareAbsent(APIView):
    @described("declare_label_absent", returns=LabelReport)
    def post(self, request: Call, id: int) -> Response:
        """Declare that the label does not occur in the work that was done without it."""
        label = _label(request, id)
        silences.declare_absent(labels=[label], by=request.user)
        return Response(LabelReport.of(label))


def _label(request: Call, pk: int) -> Label:
    label = get_object_or_404(Label.objects.select_related("layer"), id=pk, merged_into=None)
    access.require(request.user, label.layer.project_id, Role.ADMIN)
    return label


urlpatterns = [
    path("presets", Presets.as_view(), name="presets"),
    path(f"{LAYER}/labels", Labels.as_view(), name="labels"),
    path("labels/<int:id>", OneLabel.as_view(), name="label"),
    path("labels/<int:id>/restore", RestoreLabel.as_view(), name="restore-label"),
    path("labels/<int:id>/merge", MergeLabel.as_view(), name="merge-label"),
    path("labels/<int:id>/recheck", RecheckLabel.as_view(), name="recheck-label"),
    path("labels/<int:id>/declare-absent", DeclareAbsent.as_view(), name="declare-absent"),
]
