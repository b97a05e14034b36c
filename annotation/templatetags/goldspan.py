"""Addresses, data for a page's script, and the ways that figures are written."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec
from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from annotation.site.joining import JOINED_URL
from annotation.views import pages
from annotation.wording import capped, counted

register = template.Library()
register.filter(capped)
register.filter(counted)


@register.simple_tag(takes_context=True)
def layer_url(context: template.Context, name: str, *more: Any) -> str:
    """The address of a page of the layer that is being shown."""
    return pages.layer_url(name, context["request"].layer, *more)


@register.simple_tag
def joined(name: str) -> str:
    """In place of `static`, for a script or a stylesheet that imports others."""
    return JOINED_URL + name


@register.filter
def embed(data: object, element_id: str) -> str:
    """Django's `json_script`, but for Structs too, and quick on a long document."""
    json = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    script = '<script id="{}" type="application/json">{}</script>'
    return format_html(script, element_id, mark_safe(json))


@register.filter
def entries(mapping: Mapping[str, Any] | None) -> Iterable[tuple[str, Any]]:
    """Where people choose the keys. A template's `.items` would find a key of that name first."""
    return (mapping or {}).items()


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "not defined"


@register.filter
def score(value: float | None) -> str:
    """A score from 0 to 1, as people quote an F1: 74.4."""
    return f"{100 * value:.1f}" if isinstance(value, int | float) else "not defined"


@register.filter
def ago(time: datetime) -> str:
    """As `naturaltime`, whose "now" reads wrongly in a sentence about the past."""
    said = naturaltime(time)
    return "just now" if said == "now" else said
