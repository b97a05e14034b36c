"""The Taggers screen: the versions, the loop, training and pre-tagging."""

from typing import Any
from zlib import crc32

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from annotation.domain import actions
from annotation.domain.background import jobs
from annotation.domain.quality import crosschecks
from annotation.domain.taggers import loop, options, pretagging, training, versions
from annotation.fields import from_text
from annotation.models import Job, Layer, Role, TaggerVersion
from annotation.models.packing import to_json
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, Screen, go_to, is_fragment, page, paged
from tagging.errors import InputError
from tagging.taggers import TAGGERS

PAGE = 15
SHOWN_PATTERNS = 20
BY_HAND = (training.train_tagger, pretagging.pretag, crosschecks.check_gold)
PYTHON = """\
from tagging.taggers import load
tagger = load("{name}.zip")
print(tagger.tag_text("Any text at all."))"""


@page(Role.ADMIN)
def show(request: PageRequest, layer: Layer) -> HttpResponse:
    routines = [each.latest(layer) for each in (loop.RETRAINING, loop.PRETAGGING)]
    by_hand = layer.jobs.filter(routine=False, kind__in=[kind.name for kind in BY_HAND])
    job = by_hand.defer("params").order_by("id").last()
    newest = versions.of_layer(layer).values_list("id", "note").first()
    states = [each and each.state for each in (*routines, job)]
    stamp = str(crc32(repr((actions.last_change(layer), newest, states)).encode()))
    if request.GET.get("stamp") == stamp and is_fragment(request):
        return HttpResponse(status=204)
    chosen = loop.of_layer(layer)
    context: dict[str, Any] = {
        "stamp": stamp,
        "job": job,
        "page": paged(request, versions.of_layer(layer), PAGE),
        "used": versions.in_use(layer),
        "curve": versions.curve(layer),
        "loop": chosen,
        "has_gold": loop.has_enough_gold(layer),
        "status": _status(layer, chosen.on, routines),
        "failed": [each for each in routines if each and each.state == Job.State.FAILED],
    }
    if is_fragment(request):
        return render(request, "taggers/standing.html", context)
    context |= {
        "taggers": TAGGERS,
        "learners": [name for name in options.learners() if TAGGERS[name].available],
        "default": loop.tagger_of(layer) or options.default_tagger(),
    }
    return render(request, "taggers/versions.html", context)


def _status(layer: Layer, on: bool, routines: list[Job | None]) -> str:
    if not on:
        return "The loop is off. Train and pre-tag by hand, or turn it on."
    for state, doing in ((Job.State.RUNNING, "…"), (Job.State.QUEUED, ": waiting for a worker.")):
        if active := [each for each in routines if each and each.state == state]:
            return f"{active[0].title}{doing}"
    if not loop.is_running(layer):
        return "Nothing is left to annotate, so no tagger is trained unasked."
    if not loop.has_enough_gold(layer):
        return f"The loop trains its first version at {loop.FIRST_SPANS} gold spans."
    return "The loop trains a new version each time the gold grows by a tenth."


@page(Role.ADMIN)
@require_POST
def train(request: PageRequest, layer: Layer) -> HttpResponse:
    with refusals(request):
        name = request.POST.get("tagger", "")
        # The form sends the fields of every tagger, of which only the chosen one's were shown.
        own = {"rules": ("patterns", "label"), "encoder": ("model",), "hub": ("model", "map")}
        fields = {key: request.POST.get(key, "") for key in ("tagger", "fresh", *own.get(name, ()))}
        if name == "rules" and (file := request.FILES.get("file")):
            fields["patterns"] = f"{options.read_file(file)}\n{fields['patterns']}"
        chosen = from_text({k: v for k, v in fields.items() if k != "map"}, options.TrainingOptions)
        pairs = fields.get("map", "").strip().splitlines()
        chosen = replace(chosen, label_map=options.parse_label_map(pairs))
        jobs.start(training.new_job(layer=layer, chosen=chosen, by=request.user))
    return go_to("taggers", layer)


@page(Role.ADMIN)
@require_POST
def pretag(request: PageRequest, layer: Layer) -> HttpResponse:
    with refusals(request):
        jobs.start(pretagging.new_job(layer=layer, by=request.user))
    return go_to("taggers", layer)


@page(Role.ADMIN)
@require_POST
def check_gold(request: PageRequest, layer: Layer) -> HttpResponse:
    jobs.start(crosschecks.check_gold.new(layer=layer, by=request.user))
    return go_to("taggers", layer)


@page(Role.ADMIN)
@require_POST
def change_loop(request: PageRequest, layer: Layer) -> HttpResponse:
    with refusals(request):
        fields = loop.LoopFields(on="on" in request.POST, tagger=request.POST.get("tagger", ""))
        loop.change(layer=layer, fields=fields, by=request.user)
        messages.success(request, "The loop's settings are saved.")
    return go_to("taggers", layer)


@page(Role.ADMIN)
def one(request: PageRequest, layer: Layer, name: str) -> HttpResponse:
    version = get_object_or_404(layer.taggers, name=name)
    patterns = version.settings.get("patterns", [])
    context = {
        "version": version,
        "imported": version.tagger == TaggerVersion.IMPORTED,
        "kind": TAGGERS.get(version.tagger),
        "python": PYTHON.format(name=version.name),
        "label_map": list(version.settings.get("label_map", {}).items()),
        "patterns": len(patterns),
        "first_patterns": "\n".join(map(to_json, patterns[:SHOWN_PATTERNS])),
        "labels": [
            (
                label,
                version.data["labels"].get(label, 0),
                version.scores.get("labels", {}).get(label),
            )
            for label in version.labels
        ],
    }
    return render(request, "taggers/version.html", context)


@page(Role.ADMIN)
@require_POST
def use(request: PageRequest, layer: Layer, name: str) -> HttpResponse:
    with refusals(request):
        versions.use(version=get_object_or_404(layer.taggers, name=name), by=request.user)
    return go_to("taggers", layer)


@page(Role.ADMIN)
@require_POST
def remove(request: PageRequest, layer: Layer, name: str) -> HttpResponse:
    with refusals(request):
        versions.remove_files(version=get_object_or_404(layer.taggers, name=name), by=request.user)
    return go_to("taggers", layer)


@page(Role.ADMIN)
@require_POST
def try_text(request: PageRequest, layer: Layer, name: str) -> HttpResponse:
    version = get_object_or_404(versions.of_layer(layer), name=name)
    text = request.POST.get("text", "")
    context: dict[str, Any] = {"text": text}
    try:
        context["spans"] = versions.tag_text(version, text)
    except InputError as error:
        context["error"] = str(error)
    return render(request, "taggers/tagged.html", context)


layer_urlpatterns = [
    path("taggers/", show, name="taggers"),
    path("taggers/train", train, name="train-tagger"),
    path("taggers/pretag", pretag, name="pretag"),
    path("taggers/crosscheck", check_gold, name="crosscheck"),
    path("taggers/loop", change_loop, name="change-loop"),
    path("taggers/versions/<str:name>/", one, name="tagger"),
    path("taggers/versions/<str:name>/use", use, name="use-tagger"),
    path("taggers/versions/<str:name>/remove", remove, name="remove-tagger"),
    path("taggers/versions/<str:name>/try", try_text, name="try-tagger"),
]
SCREENS = [Screen("Taggers", "taggers", Role.ADMIN, order=60)]
