"""The Labels tab."""

import msgspec
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotation.domain.annotating import rechecks, silences
from annotation.domain.setup import label_uses, labels, merging
from annotation.fields import posted
from annotation.models import Job, Label, Layer, Role, User
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.label_forms import AddLabelsForm, LabelForm
from annotation.views.settings.tabs import show
from annotation.wording import counted
from tagging.errors import InputError, shorten


class Target(msgspec.Struct):
    into: int = 0  # the label to merge into


@page(Role.ADMIN)
def every_label(request: PageRequest, layer: Layer) -> HttpResponse:
    form = AddLabelsForm(request, layer)
    if form.is_valid():
        with form.refusals():
            if not (new := form.new()):
                raise InputError("Type a name, or choose a preset.")
            made = {label.name for label in labels.add(layer=layer, new=new, by=request.user)}
            known = ", ".join(
                dict.fromkeys(each.name or "" for each in new if each.name not in made)
            )
            also = f" The layer already has {known}." if known else ""
            messages.success(request, f"Added {counted(len(made), 'label')}.{also}")
            return go_to("settings", layer)
    ordered = sorted(layer.label_set.current, key=lambda label: label.retired)
    return show(request, "settings", "labels", form=form, labels=ordered)


@page(Role.ADMIN)
def silent(request: PageRequest, layer: Layer) -> HttpResponse:
    """A fragment, because counting takes a while in a large layer."""
    if request.method != "POST":
        return render(request, "settings/silent.html", {"silences": silences.of_layer(layer)})
    ids = set(request.POST.get("label", "").split())
    chosen = [label for label in layer.label_set.active if str(label.id) in ids]
    if chosen and "recheck" in request.POST:
        _report_recheck(request, rechecks.recheck_for(label=chosen[0], by=request.user))
    elif chosen:
        silences.declare_absent(labels=chosen, by=request.user)
        names = shorten(", ".join(label.name for label in chosen))
        messages.success(request, f"Earlier work now counts as having no {names}.")
    return go_to("settings", layer)


@page(Role.ADMIN)
def one_label(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    label = _label(layer, id)
    form = LabelForm(request, label)
    if form.is_valid():
        with form.refusals():
            labels.change(label=_label(layer, id), fields=form.given(), by=request.user)
            messages.success(request, f"Saved {form.cleaned_data['name']}.")
            return go_to("settings", layer)
    others = [each for each in layer.label_set.active if each != label]
    merge = merging.settle_merged.latest(layer.jobs, params__label=id)
    unsettled = merge and merge.state in Job.ENDED_SHORT
    return show(
        request, "settings", "label", form=form, label=label, others=others, unsettled=unsettled
    )


@page(Role.ADMIN)
def uses(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    return render(request, "settings/uses.html", {"uses": label_uses.count(_label(layer, id))})


@page(Role.ADMIN)
@require_POST
def act(request: PageRequest, layer: Layer, id: int, verb: str) -> HttpResponse:
    label = _label(layer, id)
    with refusals(request):
        messages.success(request, _act(label, verb, posted(request, Target).into, request.user))
        return go_to("settings", layer)
    return go_to("settings-label", layer, id)


def _act(label: Label, verb: str, into: int, by: User) -> str:
    match verb:
        case "retire":
            labels.retire(label=label, by=by)
            found = label_uses.count(label)
            return (
                f"Retired {label.name}. It stays in {counted(found.gold_spans, 'gold span')} and "
                f"{counted(found.annotations, 'annotation')}, and can be restored."
            )
        case "restore":
            labels.restore(label=label, by=by)
            return f"Restored {label.name}."
        case "merge":
            target = _label(label.layer, into)
            merging.merge(label=label, into=target, by=by)
            return f"{label.name} is now part of {target.name}."
        case "settle":
            merging.settle_again(label=label, by=by)
            return f"The merge into {label.name} is taken up again."
    raise Http404


def _label(layer: Layer, pk: int) -> Label:
    return get_object_or_404(layer.labels, id=pk, merged_into=None)


def _report_recheck(request: PageRequest, job: Job) -> None:
    if job.result:
        sent = {
            "went back to the annotators.": job.result["annotators"],
            "went to review, having no annotator who is still here.": job.result["adjudicators"],
        }
        said = [f"{counted(count, 'document')} {where}" for where, count in sent.items() if count]
        messages.success(request, " ".join(said) or "Nothing was left to recheck.")
