"""What every call shares: its caller, and the layer that it is about."""

from typing import Protocol, TypeVar

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotation.api.bodies import body
from annotation.domain.identity import access
from annotation.domain.setup import layers
from annotation.models import Layer, Role, User

LAYER = "projects/<str:slug>/layers/<str:layer>"


class Call(Request):
    """A request whose token or login the API has accepted."""

    user: User


class LayerQuery(msgspec.Struct):
    layer: str | None = None  # needed only where the project has several


class NamesLayer(Protocol):
    @property
    def layer(self) -> str | None: ...


Body = TypeVar("Body", bound=NamesLayer)


def layer_in_query(request: Call, slug: str, role: Role) -> Layer:
    return access.layer(request.user, slug, request.GET.get("layer") or None, role)


def layer_and_body(request: Call, slug: str, role: Role, shape: type[Body]) -> tuple[Layer, Body]:
    """The body is read only once the caller is let in. It or else the query names the layer."""
    project = access.project(request.user, slug, role)
    asked = body(request, shape)
    return layers.find(project, asked.layer or request.GET.get("layer") or None), asked


def layer_in_path(request: Call, slug: str, name: str, role: Role = Role.ADMIN) -> Layer:
    return get_object_or_404(access.project(request.user, slug, role).layers, name=name)
