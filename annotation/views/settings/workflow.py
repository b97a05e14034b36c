"""The Workflow tab: batches, and the tasks that have stalled in them."""

import msgspec
from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotation.domain.annotating import batches, stalled
from annotation.domain.annotating.batches import BatchFields
from annotation.domain.setup import layers
from annotation.fields import posted
from annotation.models import Batch, Layer, Role, Task
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, go_to, page, paged
from annotation.views.settings.batch_forms import BatchForm, PilotForm
from annotation.views.settings.tabs import show
from annotation.wording import counted

TAB = "settings-workflow"
SKIPS_A_PAGE = 25


class ChosenSkip(msgspec.Struct):
    skip: int | None = None  # none for all of them


@page(Role.ADMIN)
def every_batch(request: PageRequest, layer: Layer) -> HttpResponse:
    counts = batches.counts(layer)
    rows = [
        (batch, counts[batch.id][Task.State.DONE], sum(counts[batch.id].values()))
        for batch in layer.batches.prefetch_related("people")
    ]
    return show(request, TAB, "workflow", rows=rows, main=layers.main_batch(layer))


@page(Role.ADMIN)
def stalled_tasks(request: PageRequest, layer: Layer) -> HttpResponse:
    """A fragment, because finding them takes a while in a large layer."""
    if request.method == "POST":
        skip = posted(request, ChosenSkip).skip
        ids = None if skip is None else [skip]
        count = stalled.hand_out_again(layer=layer, ids=ids, by=request.user)
        messages.success(request, f"Gave {counted(count, 'skipped document')} back.")
        return go_to(TAB, layer)
    by_batch = stalled.stuck(layer).values_list("batch", "batch__name")
    stuck = by_batch.annotate(Count("id"), annotated=Count("id", Q(submitted__gt=0)))
    skips = paged(request, stalled.skipped(layer), SKIPS_A_PAGE)
    context = {"stuck": stuck.order_by("-batch__priority", "batch"), "skips": skips}
    return render(request, "settings/stalled.html", context)


@page(Role.ADMIN)
def pilot(request: PageRequest, layer: Layer) -> HttpResponse:
    everyone = [user.username for user in stalled.takers(layer)[layers.main_batch(layer)]]
    form = PilotForm(request, layer, everyone)
    if form.is_valid():
        with form.refusals():
            batch, _ = batches.pilot(layer=layer, **form.cleaned_data, by=request.user)
            messages.success(request, f"“{batch.name}” is first in its people's queues.")
            return go_to(TAB, layer)
    return show(request, TAB, "pilot", form=form)


@page(Role.ADMIN)
def new_batch(request: PageRequest, layer: Layer) -> HttpResponse:
    form = BatchForm(request, Batch(layer=layer))
    if form.is_valid():
        with form.refusals():
            take = form.cleaned_data["take"]
            batch, _ = batches.create(layer=layer, fields=form.given(), take=take, by=request.user)
            messages.success(request, f"Added “{batch.name}”.")
            return go_to(TAB, layer)
    return show(request, TAB, "batch", form=form)


@page(Role.ADMIN)
def one_batch(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    batch = get_object_or_404(layer.batches, id=id)
    form, name = BatchForm(request, batch), batch.name
    if form.is_valid():
        with form.refusals():
            batches.change(batch=batch, fields=form.given(), by=request.user)
            messages.success(request, f"Saved “{batch.name}”.")
            return go_to(TAB, layer)
    main = layers.main_batch(layer)
    return show(request, TAB, "batch", form=form, batch=batch, name=name, main=main)


@page(Role.ADMIN)
@require_POST
def act(request: PageRequest, layer: Layer, id: int, verb: str) -> HttpResponse:
    batch = get_object_or_404(layer.batches, id=id)
    with refusals(request):
        match verb:
            case "pause" | "resume":
                fields = BatchFields(paused=verb == "pause")
                batches.change(batch=batch, fields=fields, by=request.user)
            case "dissolve":
                batches.dissolve(batch=batch, by=request.user)
            case "make-do":
                count = stalled.make_do(batch=batch, by=request.user)
                messages.success(request, f"{counted(count, 'document')} went on with fewer.")
            case _:
                raise Http404
    return go_to(TAB, layer)
