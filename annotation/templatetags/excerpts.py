"""Text with its spans drawn, for pages that only show it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import Any, NamedTuple

import msgspec
from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.models import Layer
from tagging.spans import Span, clusters, with_context

register = template.Library()


class Mark(NamedTuple):
    start: int
    end: int
    tag: str  # that opens it


@register.simple_tag(takes_context=True)
def excerpt(
    context: template.Context,
    text: str,
    spans: Iterable[Span | Mapping[str, Any]] | None,
    start: int = 0,
    end: int | None = None,
    around: int = 0,
    offset: int = 0,
    hit: bool = False,
    variant: str = "",
    layer: Layer | None = None,
) -> SafeString:
    """The text from `start` to `end`, with `around` characters more on either side.

    `offset` is where `text` begins, if it is only a part of the document that the spans count in.
    `hit` highlights the range itself, and `variant` is a class for every span, such as "removed".
    The colours are those of `layer`, which is by default the one being shown.
    """
    layer = layer or getattr(context.get("request"), "layer", None)
    marks = [_mark(msgspec.convert(span, Span), layer, offset, variant) for span in spans or ()]
    start, end = max(start - offset, 0), len(text) if end is None else end - offset
    if hit:
        marks.insert(0, Mark(start, end, '<mark class="hit">'))
    first, last = with_context(text, start, end, around)
    drawn = "".join(_draw(text, first, last, marks))
    before, after = "… " * bool(around and first), " …" * bool(around and last < len(text))
    return mark_safe(before + drawn + after)


@register.simple_tag(takes_context=True)
def chip(context: template.Context, label: str | None) -> SafeString:
    """A label's name in its colour."""
    layer: Layer | None = getattr(context.get("request"), "layer", None)
    return format_html('<span class="chip {}">{}</span>', _color(label, layer), label or "unknown")


def _color(name: str | None, layer: Layer | None) -> str:
    label = layer.label_set.by_name.get(name or "") if layer else None
    return f"c{label.color}" if label else ""


def _mark(span: Span, layer: Layer | None, offset: int, variant: str) -> Mark:
    tag = _tag(span.label, span.unknown, _color(span.label, layer), variant)
    return Mark(span.start - offset, span.end - offset, tag)


@lru_cache(1024)
def _tag(label: str | None, unknown: bool, color: str, variant: str) -> str:
    classes = " ".join(filter(None, ["span", color, "unsure" * unknown, variant]))
    name = label + "?" * unknown if label else "unknown"
    return f'<mark class="{escape(classes)}" data-label="{escape(name)}">'


def _draw(text: str, start: int, end: int, marks: list[Mark]) -> Iterator[str]:
    """Marks nest. One that crosses the edge of another is drawn in two pieces."""
    inside = [
        Mark(max(mark.start, start), min(mark.end, end), mark.tag)
        for mark in marks
        if mark.start < end and start < mark.end
    ]
    for group in clusters(inside):
        while group:
            outer, *rest = group
            yield escape(text[start : outer.start])
            yield outer.tag
            if rest:
                yield from _draw(text, outer.start, outer.end, rest)
            else:
                yield escape(text[outer.start : outer.end])
            yield "</mark>"
            start = outer.end
            group = [m._replace(start=max(m.start, start)) for m in rest if m.end > start]
    yield escape(text[start:end])
