"""A bulk change, from its preview to its undo. Each stage is a job, and has that job's page."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.adjudicating import steps
from annotation.domain.browsing import bulk_changes
from annotation.domain.browsing.bulk_changes import BulkChange
from annotation.domain.browsing.concordance import Occurrences
from annotation.domain.browsing.filters import Filters
from annotation.domain.identity import access
from annotation.fields import from_text, narrowed
from annotation.models import Layer, Role
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.results import address

# The form's field that says "to what", for each thing that needs one.
TO = {"relabel": "to_label", "mark": "to_label", "trim": "words", "move": "to_batch"}


@page(Role.ADJUDICATOR)
@require_POST
def begin(request: PageRequest, layer: Layer) -> HttpResponse:
    """The result's filters are in the query string, and the form says what to do to which rows."""
    form, filters = request.POST, request.GET.dict()
    in_concordance, do = "concordance" in form, form.get("do", "")
    ticked = ",".join(form.getlist("ticked"))
    chosen = filters | ({"at" if in_concordance else "ids": ticked} if ticked else {})
    if in_concordance and ticked:
        chosen["ids"] = ",".join({each.partition(".")[0] for each in form.getlist("ticked")})
    if do == "export":
        return redirect(address("export", layer, chosen))
    to = form.get(TO[do], "") if do in TO else ""
    with refusals(request):
        fields = chosen | {"do": do, "to": to, "concordance": form.get("concordance", "")}
        return _start(request, from_text(fields, BulkChange), preview=True)
    return redirect(address("concordance" if in_concordance else "documents", layer, filters))


@page(Role.ADJUDICATOR)
def stage(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    job = access.job(request.user, id)
    if job.layer_id != layer.id or job.kind not in (bulk_changes.look.name, bulk_changes.make.name):
        raise Http404
    change, made = bulk_changes.change_of(job), job.kind == bulk_changes.make.name
    step = steps.of_job(job) if made else None
    if request.method == "POST":
        if step and not job.active:
            bulk_changes.carry_out(steps.undo_job(step=step, by=request.user))
        elif not made:
            with refusals(request):
                fields = change.as_query() | {"reason": request.POST.get("reason", "")}
                return _start(request, from_text(fields, BulkChange), preview=False)
        return go_to("bulk-change", layer, job.id)
    context = {
        "job": job,
        "change": change,
        "made": made,
        "edits": change.do not in ("move", "recheck"),
        "back": _result_of(layer, change),
        "standing": step and step.decisions.filter(undone=False).exists(),
        "undoing": step and steps.undo_in_background.latest(layer.jobs, params__step=step.id),
    }
    return render(request, "documents/bulk_change.html", context)


def _start(request: PageRequest, change: BulkChange, *, preview: bool) -> HttpResponse:
    layer = request.layer
    job = bulk_changes.new_job(layer=layer, change=change, preview=preview, by=request.user)
    return go_to("bulk-change", layer, bulk_changes.carry_out(job).id)


def _result_of(layer: Layer, change: BulkChange) -> str:
    """The search or concordance that the change began from."""
    tab, shape = ("concordance", Occurrences) if change.concordance else ("documents", Filters)
    return address(tab, layer, narrowed(change, shape).as_query(), ids="", at="")


layer_urlpatterns = [
    path("documents/changes/", begin, name="bulk-changes"),
    path("documents/changes/<int:id>/", stage, name="bulk-change"),
]
