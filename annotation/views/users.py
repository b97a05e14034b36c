"""Everyone with an account, for the installation's admins."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotation.api.bodies import from_text
from annotation.api.users import UserChange, UsersQuery
from annotation.domain.identity import access, accounts, links
from annotation.models import User
from annotation.views.navigation import MenuItem
from annotation.views.settings.tabs import refusals

PAGE_SIZE = 50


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
        from_text(request.POST.dict(), UserChange).apply(user, by)
    return redirect(reverse("users", query=request.GET))


def _show(request: HttpRequest, **context: Any) -> HttpResponse:
    asked = from_text(request.GET.dict(), UsersQuery)
    found = accounts.everyone(asked.q).prefetch_related("memberships__project")
    page = Paginator(found, PAGE_SIZE).get_page(asked.page)
    return render(request, "people/users.html", {"page": page, "q": asked.q} | context)


urlpatterns = [
    path("users/", users, name="users"),
    path("users/<int:id>/", change, name="change-user"),
]
MENU = [MenuItem("Users", "users", order=20, admins_only=True)]
