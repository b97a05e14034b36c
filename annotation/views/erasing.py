"""The pages that ask before a document is erased or a project deleted."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.domain.background import jobs
from annotation.domain.identity import access
from annotation.domain.operating import erasing
from annotation.models import Job, Layer, Release, Role
from annotation.views.pages import PageRequest, layer_url, page
from tagging.errors import InputError


@page(Role.ADMIN)
def erase(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    document = get_object_or_404(layer.tasks, id=id).document
    return _ask(
        request,
        lambda typed: erasing.erasure(document=document, confirm=typed, by=request.user),
        document=document,
        name=document.external_id,
        versions=[*filter(None, [document.predecessor]), *document.successors.all()],
        back=layer_url("document", layer, id),
    )


@page(Role.ADMIN)
def delete(request: PageRequest, layer: Layer) -> HttpResponse:
    by, project = access.require_admin(request.user), layer.project
    return _ask(
        request,
        lambda typed: erasing.deletion(project=project, confirm=typed, by=by),
        project=project,
        name=project.name,
        back=layer_url("settings-project", layer),
    )


def _ask(request: PageRequest, new_job: Callable[[str], Job], **context: Any) -> HttpResponse:
    if request.method == "POST":
        try:
            return redirect("job", jobs.start(new_job(request.POST.get("confirm", ""))).id)
        except InputError as error:
            context["error"] = str(error)
    releases = Release.objects.filter(layer__project=request.layer.project).order_by("id")
    context["releases"] = releases.values_list("name", flat=True)
    return render(request, "jobs/erase.html", context, status=400 if "error" in context else 200)


layer_urlpatterns = [
    path("documents/<int:id>/erase/", erase, name="erase-document"),
    path("settings/project/delete/", delete, name="delete-project"),
]
