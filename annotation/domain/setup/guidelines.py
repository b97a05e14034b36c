"""A layer's guidelines: writing them, showing them, and saying what has changed."""

from difflib import SequenceMatcher
from functools import lru_cache

import msgspec
from django.db import transaction

from annotation.domain.errors import Clash
from annotation.domain.setup import layers
from annotation.models import Annotation, Guideline, Layer, User
from tagging.errors import InputError

LONGEST = 200_000  # characters


class GuidelineChanges(msgspec.Struct):
    """What is different from an earlier version of a layer."""

    since: int
    notes: list[str]  # plain sentences on labels, rules and the text, oldest first
    added: list[str]  # lines of the guidelines that are new or reworded, as plain text
    removed: list[str]


def current(layer: Layer, version: int | None = None) -> Guideline | None:
    """The guidelines as they stand, or as they stood under a version of the layer."""
    written = layer.guidelines.order_by("-version")
    return (written if version is None else written.filter(version__lte=version)).first()


def text_of(layer: Layer, version: int | None = None) -> str:
    guideline = current(layer, version)
    return guideline.text if guideline else ""


@lru_cache(maxsize=32)
def render(text: str) -> str:
    """Markdown as HTML that is safe in a page: raw HTML stays text, and no image is fetched."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("js-default").disable("image")
    tokens = markdown.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a column's alignment, which the content policy bars
        if token.type in ("heading_open", "heading_close"):  # the page has its own h1 and h2
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    html: str = markdown.renderer.render(tokens, markdown.options, {})
    return html


@transaction.atomic
def write(*, layer: Layer, text: str, based_on: int | None = None, by: User | None = None) -> None:
    """Begin a new version. `based_on` is the version of the text that was edited; 0 for none."""
    text = text.replace("\r\n", "\n").strip()
    if len(text) > LONGEST:
        raise InputError(f"Guidelines can have at most {LONGEST:,} characters.")
    if text == text_of(layer):
        return
    version = layers.next_version(layer)
    latest = current(layer)
    if latest and based_on is not None and based_on != latest.version:
        raise Clash(f"{latest.by or 'Someone'} has changed the guidelines since you opened them.")
    Guideline.objects.create(layer=layer, version=version, text=text, by=by)
    layers.announce(layer, "guidelines:written", "The guidelines were edited.", by=by)


def changes_for(layer: Layer, user: User) -> GuidelineChanges | None:
    """What has changed since the person last submitted. None if nothing has, or they are new."""
    work = Annotation.objects.filter(
        annotator=user,
        state=Annotation.State.SUBMITTED,
        submitted_at__isnull=False,
        task__layer=layer,
    )
    version = work.order_by("-submitted_at").values_list("version", flat=True).first()
    return None if version is None else changes_since(layer, version)


def changes_since(layer: Layer, version: int) -> GuidelineChanges | None:
    later = layer.changes.filter(version__gt=version).order_by("id")
    notes = list(dict.fromkeys(later.values_list("note", flat=True)))
    if not notes:
        return None
    old, new = _lines(text_of(layer, version)), _lines(text_of(layer))
    changes = GuidelineChanges(version, notes, [], [])
    for kind, *ends in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            changes.removed += old[ends[0] : ends[1]]
            changes.added += new[ends[2] : ends[3]]
    return changes


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
