"""Everyone with an account, for the installation's admins."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotation.domain.identity import access, accounts, links
from annotation.domain.identity.accounts import UserChange
from annotation.fields import posted
from annotation.models import User
from annotation.views.forms import refusals
from annotation.views.navigation import MenuItem
from annotation.views.pages import paged


@login_required
def users(request: HttpRequest) -> HttpResponse:
    access.require_admin(request.user)
    return _show(request)


@login_required
def change(request: HttpRequest, id: int) -> HttpResponse:
    by, user = access.require_admin(request.user), get_object_or_404(User, id=id)
    with refusals(request):
        if "reset" in request.POST:
            made = links.for_reset(user=user, by=by)
            return _show(request, reset=made.link, url=made.url(request.build_absolute_uri("/")))
        accounts.change(user=user, fields=posted(request, UserChange), by=by)
    return redirect(reverse("users", query=request.GET))


def _show(request: HttpRequest, **context: Any) -> HttpResponse:
    part = request.GET.get("q", "")
    found = accounts.everyone(part).prefetch_related("memberships__project")
    return render(
        request, "people/users.html", {"page": paged(request, found), "q": part} | context
    )


urlpatterns = [
    path("users/", users, name="users"),
    path("users/<int:id>/", change, name="change-user"),
]
MENU = [MenuItem("Users", "users", order=20, admins_only=True)]
