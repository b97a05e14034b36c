"""The tab for layers and their rules."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from annotation.domain.setup import label_fields, layer_rules, starting
from annotation.domain.setup.layer_rules import LayerFields
from annotation.domain.setup.starting import LayerPlan
from annotation.fields import convert
from annotation.models import Job, Layer, Role
from annotation.views.forms import Form, PercentField
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.label_forms import typed_labels
from annotation.views.settings.tabs import show
from tagging import limits


class RulesForm(Form):
    name = forms.CharField(max_length=60, help_text="It is part of the layer's addresses.")
    overlap = forms.BooleanField(
        label="Spans may overlap and nest",
        required=False,
        help_text="“Riga” inside “Bank of Riga”. BIO files cannot hold such spans.",
    )
    merge_adjacent = forms.BooleanField(
        label="Neighbours of one label are one span",
        required=False,
        help_text="Otherwise “Oslo Riga” can be two places.",
    )
    edge_punctuation = forms.BooleanField(
        label="A span may start or end with punctuation",
        required=False,
        help_text="Needed for “Acme Inc.” and “15%”.",
    )
    snap = forms.BooleanField(
        label="Spans must be whole tokens",
        required=False,
        help_text="Otherwise an annotator can mark a part of a word.",
    )
    blind_share = PercentField(
        label="Share served without suggestions (%)",
        help_text="Unaided work shows if suggestions sway people. Test documents have none.",
    )


class PlanForm(Form):
    """What to mark in a new layer. `preset` is a preset's name, or a kind for one's own labels."""

    name = forms.CharField(max_length=60)
    preset = forms.ChoiceField(
        initial=Layer.Kind.SPANS.value,
        choices=lambda: [(name, name) for name in (*Layer.Kind.values, *label_fields.presets())],
    )
    labels = typed_labels("Your own labels")
    annotators = forms.IntegerField(
        label="Annotators for each document",
        initial=1,
        min_value=1,
        max_value=limits.ANNOTATORS_WANTED,
        help_text="1 if you work alone. With more, disagreements go to an adjudicator.",
    )

    @property
    def presets(self) -> dict[str, label_fields.Preset]:
        return label_fields.presets()

    def plan(self, name: str = "") -> LayerPlan:
        chosen: Any = self.cleaned_data["preset"]
        own = chosen in Layer.Kind.values
        return LayerPlan(
            name=name,
            kind=chosen if own else None,
            preset="" if own else chosen,
            labels=label_fields.typed(self.cleaned_data["labels"]),
            annotators=self.cleaned_data["annotators"],
        )


@page(Role.ADMIN)
def rules(request: PageRequest, layer: Layer) -> HttpResponse:
    form = RulesForm(request, initial=vars(layer))
    for rule in layer_rules.WORDING if layer.token_tags else ():
        del form.fields[rule]
    if form.is_valid():
        with form.refusals():
            fields = convert(form.cleaned_data, LayerFields)
            job = layer_rules.change(layer=layer, fields=fields, by=request.user)
            if job is None or job.state == Job.State.DONE:
                messages.success(request, "Saved.")
            return go_to("settings-layer", layer)
    return show(request, "settings-layer", "layer", form=form, layers=layer.project.layers.all())


@page(Role.ADMIN)
def new(request: PageRequest, layer: Layer) -> HttpResponse:
    form = PlanForm(request)
    if form.is_valid():
        with form.refusals():
            plan = form.plan(form.cleaned_data["name"])
            made, job = starting.add_layer(project=layer.project, plan=plan, by=request.user)
            messages.success(request, f"Added the layer “{made.name}”, which you are now in.")
            return go_to("settings-layer" if job.active else "settings", made)
    return show(request, "settings-layer", "new_layer", form=form)


@page(Role.ADMIN)
def outside(request: PageRequest, layer: Layer) -> HttpResponse:
    """A fragment, because counting takes a while in a large project."""
    if request.method == "POST":
        starting.take_documents(layer=layer, by=request.user)
        return go_to("settings-layer", layer)
    return render(request, "settings/outside.html", {"count": starting.count_outside(layer)})
