"""Correcting one document's tokens and sentences."""

from bisect import bisect_left
from typing import Any

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.domain.text import token_edits
from annotation.domain.text.token_edits import TokenEdit
from annotation.fields import from_text, posted
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, page, paged
from tagging.errors import InputError
from tagging.text import graphemes
from tagging.text.segmentation import Segments

TOKENS_A_PAGE = 600
MOST_CUTS = 200


class Place(msgspec.Struct):
    at: int | None = None  # the start of the chosen token


@page(Role.ADMIN)
def correct(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    task = get_object_or_404(layer.tasks.select_related("document"), id=id)
    document, at = task.document, None
    context: dict[str, Any] = {"task": task}
    try:
        at = from_text((request.POST or request.GET).dict(), Place).at
        if request.method == "POST":
            edit = posted(request, TokenEdit)
            token_edits.correct(document=document, edit=edit, by=request.user)
    except InputError as error:
        context["error"] = error
    found = token_edits.segments_of(document)
    shown = paged(request, found.tokens, TOKENS_A_PAGE)
    starts = {start for start, _ in found.sentences}
    sentences: list[list[tuple[int, str]]] = []
    for start, end in shown:
        if start in starts or not sentences:
            sentences.append([])
        sentences[-1].append((start, document.text[start:end]))
    context |= {"shown": shown, "sentences": sentences, "counts": found}
    if at is not None and found.tokens:
        context["token"] = _token(document.text, found, at)
    return render(request, "text/tokens.html", context)


def _token(text: str, found: Segments, at: int) -> dict[str, Any]:
    """The token at an offset, and what can be done with it."""
    index = max(bisect_left(found.tokens, (at + 1, 0)) - 1, 0)
    start, end = found.tokens[index]
    characters = graphemes.graphemes(text[start:end])[:MOST_CUTS]
    return {
        "start": start,
        "end": end,
        "characters": [(start + a, text[start + a : start + b]) for a, b in characters],
        "is_first": index == 0,
        "touches": index > 0 and found.tokens[index - 1][1] == start,
        "opens_sentence": any(first == start for first, _ in found.sentences),
    }


layer_urlpatterns = [path("text/documents/<int:id>/", correct, name="tokens")]
