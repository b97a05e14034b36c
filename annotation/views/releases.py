"""The Export screen's releases."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.domain.exporting import releases
from annotation.domain.exporting.card import BASES, CHANGES
from annotation.models import Layer, Role
from annotation.views.exports import outcome
from annotation.views.pages import PageRequest, page, paged
from tagging.errors import InputError


@page(Role.ADMIN)
def listing(request: PageRequest, layer: Layer) -> HttpResponse:
    found = layer.releases.select_related("by").order_by("-id")
    context = {
        "releases": paged(request, found, 20),
        "job": releases.make_release.latest(layer.jobs.defer("result")),
    }
    return render(request, "exports/releases.html", context)


@page(Role.ADMIN)
def show(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    release = get_object_or_404(layer.releases, id=id)
    try:
        manifest, error = releases.manifest_of(release), ""
    except InputError as loss:
        manifest, error = release.manifest, str(loss)
    splits, previous = manifest["splits"].values(), manifest["previous"]
    bases = sorted({basis for each in splits for basis in each["basis"]})
    context = {
        "release": release,
        "manifest": manifest,
        "error": error,
        "labels": [
            (label["name"], [each["labels"].get(label["name"], 0) for each in splits])
            for label in manifest["labels"]
        ],
        "bases": [(BASES.get(b, b), [each["basis"].get(b, 0) for each in splits]) for b in bases],
        "changes": previous and [(words, previous[kind]) for kind, words in CHANGES.items()],
        **outcome(request, layer, manifest),
    }
    return render(request, "exports/release.html", context)


layer_urlpatterns = [
    path("export/releases/", listing, name="releases"),
    path("export/releases/<int:id>/", show, name="release"),
]
