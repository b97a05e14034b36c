"""The Text screen: the playground, the versions and the subword vocabulary."""

from typing import Any

import msgspec
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from annotation.domain.background import jobs
from annotation.domain.text import playground, retokenizing, token_edits
from annotation.domain.text.playground import LONGEST_SAMPLE, Sample, VocabularySize
from annotation.domain.text.retokenizing import TextChange
from annotation.fields import from_text, posted
from annotation.models import Layer, Role, Vocabulary
from annotation.views.forms import refusals
from annotation.views.pages import PageRequest, Screen, go_to, page
from tagging.errors import InputError
from tagging.text.segmentation import STEPS, TOKENIZERS

EXAMPLE = "Dr. Smith prescribed 2.5 mg at 8 a.m. The patient can’t pay until ZX-47 is renewed."
SHOWN_MERGES = 600


@page(Role.ADMIN)
def try_text(request: PageRequest, layer: Layer) -> HttpResponse:
    """The text is posted, so that it stays out of addresses and their logs."""
    text = request.POST.get("text", EXAMPLE).replace("\r\n", "\n")[:LONGEST_SAMPLE]
    change = _change(request.POST) if request.POST else TextChange()
    subwords = request.POST.get("subwords", "").strip()
    sample = Sample(text, change, subwords)
    context = _choices(layer, TextChange()) | {"text": text, "longest": LONGEST_SAMPLE}
    try:
        context["cuttings"] = playground.cut(layer.project, sample, request.user)
    except InputError as error:
        context["error"] = error
    return render(request, "text/cuttings.html" if request.POST else "text/try.html", context)


@page(Role.ADMIN)
def versions(request: PageRequest, layer: Layer) -> HttpResponse:
    project = layer.project
    if request.method == "POST":
        with refusals(request):
            change = _change(request.POST)
            jobs.start(retokenizing.new_job(project=project, change=change, by=request.user))
        return go_to("text-versions", layer)
    latest = retokenizing.retokenize.latest(project.jobs)
    previewed = latest and latest.params.get("dry_run")
    asked = msgspec.convert(latest.params, TextChange) if latest and previewed else TextChange()
    context = _choices(layer, asked) | {
        "versions": retokenizing.versions(project),
        "job": latest,
        "asked": asked,
        "moving": token_edits.look_again.latest(project.jobs),
        "left_behind": token_edits.left_behind(layer).count() if layer.token_tags else 0,
    }
    return render(request, "text/versions.html", context)


@page(Role.ADMIN)
@require_POST
def look_again(request: PageRequest, layer: Layer) -> HttpResponse:
    jobs.start(token_edits.look_again.new(layer=layer, by=request.user))
    return go_to("text-versions", layer)


@page(Role.ADMIN)
def vocabulary(request: PageRequest, layer: Layer) -> HttpResponse:
    project = layer.project
    if request.method == "POST":
        with refusals(request):
            params = {"size": posted(request, VocabularySize).size}
            jobs.start(
                playground.learn_vocabulary.new(project=project, by=request.user, params=params)
            )
        return go_to("text-vocabulary", layer)
    learned = Vocabulary.objects.filter(project=project).first()
    merges = playground.merges(learned) if learned else []
    context = {
        "job": playground.learn_vocabulary.latest(project.jobs),
        "vocabulary": learned,
        "count": len(merges),
        "merges": merges[:SHOWN_MERGES],
    }
    return render(request, "text/vocabulary.html", context)


def _change(form: QueryDict) -> TextChange:
    dry_run = "apply" not in form
    if version := form.get("version"):
        return replace(from_text({"version": version}, TextChange), dry_run=dry_run)
    return TextChange(
        normalize=form.getlist("normalize"),
        tokenizer=form.get("tokenizer"),
        abbreviations=form.get("abbreviations", "").replace(",", " ").split(),
        language=form.get("language", "").strip(),
        dry_run=dry_run,
    )


def _choices(layer: Layer, change: TextChange) -> dict[str, Any]:
    """What the form of settings shows. The steps in use come first, in the order they run in."""
    steps, tokenizer, settings = retokenizing.arguments(layer.project, change)
    in_order = dict.fromkeys([*steps, *STEPS])
    return {
        "steps": [(name, STEPS[name].description, name in steps) for name in in_order],
        "tokenizers": TOKENIZERS,
        "chosen": {"steps": steps, "tokenizer": tokenizer, **settings},
    }


layer_urlpatterns = [
    path("text/", try_text, name="text"),
    path("text/versions/", versions, name="text-versions"),
    path("text/versions/look-again", look_again, name="look-again"),
    path("text/vocabulary/", vocabulary, name="text-vocabulary"),
]
SCREENS = [Screen("Text", "text", Role.ADMIN, order=70)]
