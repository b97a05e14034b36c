"""The Adjudicate screen's tabs, and the page of one whole document."""

from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.domain.adjudicating import dossier, hands, proposals, reviews, steps, taking, trail
from annotation.domain.annotating import workspace
from annotation.domain.background import jobs
from annotation.domain.records import work_on
from annotation.fields import from_text
from annotation.models import Job, Layer, Role, User
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, Screen, go_to, is_fragment, layer_url, page, paged
from tagging.errors import InputError
from tagging.gold import Kind

USUAL_THRESHOLD = 95  # per cent


class _TakingForm(msgspec.Struct):
    above: float = USUAL_THRESHOLD
    count: int | None = None


@page(Role.ADJUDICATOR)
def adjudicate(request: PageRequest, layer: Layer) -> HttpResponse:
    try:
        chosen = from_text({"order": "uncertain"} | request.GET.dict(), hands.ConflictFilter)
        hands.waiting(layer, chosen)
    except InputError as error:
        messages.error(request, f"That filter cannot be used. {error}")
        return go_to("adjudicate", layer)
    return queue_page(
        request,
        layer,
        source=f"projects/{layer.project.slug}/conflicts/next",
        wish=msgspec.to_builtins(chosen),
        template="adjudicate/conflicts.html",
        chosen=chosen,
        kinds=list(Kind),
        people=layer.project.memberships.order_by("user__username").values_list(
            "user__username", flat=True
        ),
        reviews=reviews.waiting(layer).count(),
    )


def queue_page(
    request: PageRequest,
    layer: Layer,
    *,
    source: str,
    title: str = "Adjudicate",
    noun: str = "conflict",
    wish: dict[str, Any] | None = None,
    template: str = "adjudicate/queue.html",
    **context: Any,
) -> HttpResponse:
    """The queue screen, over any source of cards: a URL of the API, as `cards.py` describes.

    A `template` that extends the usual one may fill its blocks `toolbar` and `empty`.
    """
    setup = _setup(request, layer) | {
        "source": source,
        "noun": noun,
        "wish": (wish or {}) | {"layer": layer.name},
    }
    return render(request, template, {"setup": setup, "title": title, **context})


@page(Role.ADJUDICATOR)
def review_list(request: PageRequest, layer: Layer) -> HttpResponse:
    shown = paged(request, reviews.waiting(layer).select_related("document"))
    work = work_on(layer, [task.id for task in shown])
    remarks = {
        pk: [
            (each.annotator, remark)
            for each in found
            if each.state == "submitted" and not each.check
            for remark in filter(None, [each.note, *(span.comment for span in each.spans)])
        ]
        for pk, found in work.items()
    }
    rows = [(task, remarks.get(task.id, [])) for task in shown]
    return _tab(request, "review", page=shown, rows=rows)


@page(Role.ADJUDICATOR)
def unknown_list(request: PageRequest, layer: Layer) -> HttpResponse:
    return _tab(request, "unknowns", page=paged(request, reviews.unknowns(layer)))


@page(Role.ADJUDICATOR)
def take_in_bulk(request: PageRequest, layer: Layer) -> HttpResponse:
    try:
        form = from_text((request.POST or request.GET).dict(), _TakingForm)
        above = form.above / 100
        if request.method == "POST":
            job = taking.new_job(layer=layer, by=request.user, above=above, count=form.count)
            return _follow(job, layer)
        if not is_fragment(request) and proposals.is_stale(layer):  # which may take seconds
            return _tab(request, "bulk", above=form.above)
        preview = taking.preview(layer, request.user, above)
    except InputError:
        messages.error(request, "Give the confidence as a percentage, from 50 to 100.")
        return go_to("adjudicate-bulk", layer)
    return _tab(request, "bulk", preview=preview, above=form.above)


@page(Role.ADJUDICATOR)
def step_list(request: PageRequest, layer: Layer) -> HttpResponse:
    own = layer.jobs.filter(
        by=request.user, kind__in=[taking.take.name, steps.undo_in_background.name]
    )
    shown = paged(request, trail.step_ids(layer))
    job = own.order_by("-id").first() if "following" in request.GET else None
    return _tab(request, "history", page=shown, steps=trail.steps(layer, list(shown)), job=job)


@page(Role.ADJUDICATOR)
def undo_step(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    step = get_object_or_404(layer.actions, id=id)
    if request.method == "POST" and steps.is_large(step):
        return _follow(steps.undo_job(step=step, by=request.user), layer)
    if request.method == "POST":
        with refusals(request):
            result = steps.undo(step=step, by=request.user)
            kept = f" Kept, because later decisions stand there: {result.kept:,}."
            messages.success(
                request, f"Decisions undone: {result.undone:,}.{kept if result.kept else ''}"
            )
    return go_to("adjudicate-history", layer)


@page(Role.ADJUDICATOR)
def document(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    task = get_object_or_404(layer.tasks.select_related("document"), id=id)
    setup = _setup(request, layer) | {"task": dossier.of(task)}
    context = {"setup": setup, "task": task, "is_admin": request.role >= Role.ADMIN}
    return render(request, "adjudicate/document.html", context)


def _setup(request: PageRequest, layer: Layer) -> dict[str, Any]:
    return {
        "project": layer.project.slug,
        "layer": workspace.layer_view(layer) | {"gold": True},
        "owner": workspace.owner(layer, request.user),
        "documents": layer_url("documents", layer),
        "queue": layer_url("adjudicate", layer),
        "reviews": layer_url("adjudicate-review", layer),
    }


def _follow(job: Job, layer: Layer) -> HttpResponse:
    jobs.start(job)
    response = go_to("adjudicate-history", layer)
    response["Location"] += "?following"
    return response


def _tab(request: PageRequest, name: str, **context: Any) -> HttpResponse:
    context |= {"tab": name, "reviews": reviews.waiting(request.layer).count()}
    return render(request, f"adjudicate/{name}.html", context)


def _waiting(layer: Layer, user: User) -> int:
    return layer.conflicts.filter(open=True).count() + reviews.waiting(layer).count()


layer_urlpatterns = [
    path("adjudicate/", adjudicate, name="adjudicate"),
    path("adjudicate/review/", review_list, name="adjudicate-review"),
    path("adjudicate/unknowns/", unknown_list, name="adjudicate-unknowns"),
    path("adjudicate/bulk/", take_in_bulk, name="adjudicate-bulk"),
    path("adjudicate/history/", step_list, name="adjudicate-history"),
    path("adjudicate/history/<int:id>/undo", undo_step, name="adjudicate-undo"),
    path("documents/<int:id>/", document, name="document"),
]
SCREENS = [Screen("Adjudicate", "adjudicate", Role.ADJUDICATOR, order=30, count=_waiting)]
