"""The addresses of a layer's pages, and the ways that figures are written."""

from typing import Any

from django import template

from annotation.views import pages
from annotation.wording import counted

register = template.Library()
register.filter(counted)


@register.simple_tag(takes_context=True)
def layer_url(context: template.Context, name: str, *more: Any) -> str:
    """The address of a page of the layer that is being shown."""
    return pages.layer_url(name, context["request"].layer, *more)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "not defined"


@register.filter
def score(value: float | None) -> str:
    """A score from 0 to 1, as people quote an F1: 74.4."""
    return f"{100 * value:.1f}" if isinstance(value, int | float) else "not defined"
