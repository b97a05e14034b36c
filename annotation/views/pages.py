"""What every page of a layer shares: its access check, and its place in the top bar."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from annotation.domain.identity import access
from annotation.domain.setup import layers, projects
from annotation.models import Job, Layer, Role, User, prepared
from annotation.wording import MOST_SHOWN

View = Callable[..., HttpResponseBase]


class UserRequest(HttpRequest):
    """A request that `login_required` has let in."""

    user: User


class PageRequest(UserRequest):
    """A request that `page` has let in."""

    layer: Layer
    role: Role


@dataclass(frozen=True)
class Screen:
    """An entry of the top bar. It is the current one on every page whose path begins as its own."""

    title: str
    url_name: str
    role: Role
    order: int
    count: Callable[[Layer, User], int] | None = None  # of the work waiting there
    up_to: Role = Role.ADMIN  # the highest role whose bar has it


def page(role: Role) -> Callable[[View], View]:
    """Make `view(request, layer, ...)` a page under /p/PROJECT/LAYER/ for a role and above."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, slug: str, layer: str, **more: Any) -> HttpResponseBase:
            project = projects.named(slug)
            known = layers.of_project(project) if project else []
            found = next((each for each in known if each.name == layer), None)
            if not found:
                raise Http404
            request.role = access.require(request.user, found.project_id, role)
            request.layer = found
            return view(request, found, **more)

        return login_required(guarded if role == Role.ANNOTATOR else _up_with_jobs(guarded))

    return decorate


def _up_with_jobs(view: View) -> View:
    """Draws a page again if a job ends meanwhile: it might lack that work, yet not wait for it."""

    @wraps(view)
    def draw(request: HttpRequest, slug: str, **more: Any) -> HttpResponseBase:
        is_page = request.method == "GET" and not is_fragment(request)
        active = set(_active_jobs(slug) if is_page else ())
        response = view(request, slug, **more)
        if active and not response.streaming and active - set(_active_jobs(slug)):
            return view(request, slug, **more)
        return response

    return draw


@prepared.select
def _active_jobs(slug: str) -> QuerySet[Job, Any]:
    active = Job.objects.filter(state__in=Job.ACTIVE, project__slug=slug, parent=None)
    return active.values_list("id")


def layer_url(name: str, layer: Layer, *more: Any) -> str:
    return reverse(name, args=[layer.project.slug, layer.name, *more])


def go_to(name: str, layer: Layer, *more: Any) -> HttpResponse:
    return redirect(layer_url(name, layer, *more))


def is_fragment(request: HttpRequest) -> bool:
    """Whether htmx asks for a part of the page."""
    return request.headers.get("HX-Request") == "true"


class _Pages(Paginator):  # type: ignore[type-arg]
    """Of a very long query, only the rows up to some way past the page are counted."""

    def __init__(self, rows: Any, size: int, number: str) -> None:
        before = (int(number[:9]) - 1) * size if number.isdecimal() else 0
        self.reach = max(before, 0) + MOST_SHOWN if isinstance(rows, QuerySet) else None
        super().__init__(rows[: self.reach], size)


def paged(request: HttpRequest, rows: Any, size: int = 50) -> Page[Any]:
    """The page that the address asks for, as `pagination.html` takes it."""
    number = request.GET.get("page", "")
    return _Pages(rows, size, number).get_page(number)
