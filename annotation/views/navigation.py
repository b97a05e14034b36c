"""The top bar's contents, as `nav` in every template.

A module of this package adds to it with `SCREENS` (see `pages.Screen`) and `MENU` (see `MenuItem`).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from annotation.models import Layer, Role, User
from annotation.site.discovery import declared
from annotation.views.pages import Screen, layer_url


@dataclass(frozen=True)
class MenuItem:
    title: str
    url_name: str
    order: int
    admins_only: bool = False


def screens_for(role: Role) -> list[Screen]:
    screens: list[Screen] = declared("annotation.views", "SCREENS")
    theirs = (each for each in screens if each.role <= role <= each.up_to)
    return sorted(theirs, key=lambda each: each.order)


class Navigation:
    """Lazy, so that a fragment without the bar pays for none of it."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.layer: Layer | None = getattr(request, "layer", None)
        self.project = self.layer.project if self.layer else None
        self.role: Role = getattr(request, "role", Role.ANNOTATOR)

    @cached_property
    def screens(self) -> list[dict[str, Any]]:
        layer, user = self.layer, self._request.user
        if not (layer and isinstance(user, User)):
            return []
        return [
            {
                "title": screen.title,
                "url": (url := layer_url(screen.url_name, layer)),
                "current": self._is_under(url),
                "count": screen.count(layer, user) if screen.count else 0,
            }
            for screen in screens_for(self.role)
        ]

    @cached_property
    def layers(self) -> list[dict[str, Any]]:
        """Each layer's own copy of the current screen."""
        if not (self.layer and self.project):
            return []
        screens = screens_for(self.role)
        here = (each for each in screens if self._is_under(layer_url(each.url_name, self.layer)))
        name = next(here, screens[0]).url_name
        return [
            {"name": each.name, "url": layer_url(name, each), "current": each == self.layer}
            for each in self.project.layers.all()
        ]

    @cached_property
    def menu(self) -> list[dict[str, str]]:
        items: list[MenuItem] = declared("annotation.views", "MENU")
        is_admin = getattr(self._request.user, "is_admin", False)
        return [
            {"title": item.title, "url": reverse(item.url_name)}
            for item in sorted(items, key=lambda item: item.order)
            if is_admin or not item.admins_only
        ]

    def _is_under(self, url: str) -> bool:
        return self._request.get_full_path().startswith(url)


def navigation(request: HttpRequest) -> dict[str, Navigation]:
    return {"nav": Navigation(request)}
