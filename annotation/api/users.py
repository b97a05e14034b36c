"""The installation's users, for its admins."""

from datetime import datetime

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.paging import Page, page_of
from annotation.domain.identity import access, accounts, links, people
from annotation.domain.identity.accounts import UserChange
from annotation.fields import query
from annotation.models import User


class UsersQuery(msgspec.Struct):
    q: str = ""  # a part of the name


class NewUser(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    password: str | None = None  # without one, make them a reset link
    admin: bool = False


class UserView(msgspec.Struct):
    id: int
    name: str
    admin: bool
    active: bool
    last_login: datetime | None

    @classmethod
    def of(cls, user: User) -> "UserView":
        return cls(user.id, user.username, user.is_admin, user.is_active, user.last_login)


class OneTimeLink(msgspec.Struct):
    id: int
    url: str  # it cannot be read again
    expires: datetime

    @classmethod
    def of(cls, made: links.Made, request: Call) -> "OneTimeLink":
        return cls(made.link.id, made.url(request.build_absolute_uri("/")), made.link.expires)


class Users(APIView):
    @described("list_users", query=UsersQuery, returns=Page[UserView])
    def get(self, request: Call) -> Response:
        """Everyone, including the annotators who came in files and have no login."""
        access.require_admin(request.user)
        rows = accounts.everyone(query(request, UsersQuery).q)
        return Response(page_of(request, rows, UserView.of))

    @described("add_user", body=NewUser, returns=UserView, status=201)
    def post(self, request: Call) -> Response:
        """Make a user. 409 if the name is taken."""
        by, new = access.require_admin(request.user), body(request, NewUser)
        user = people.unsaved_user(new.name, new.password, admin=new.admin)
        return Response(UserView.of(people.new_user(user, by=by)), 201)


class OneUser(APIView):
    @described("change_user", body=UserChange, returns=UserView)
    def patch(self, request: Call, id: int) -> Response:
        """Deactivating keeps their work, ends their logins and tokens, and frees their leases."""
        by, user = access.require_admin(request.user), get_object_or_404(User, id=id)
        accounts.change(user=user, fields=body(request, UserChange), by=by)
        return Response(UserView.of(user))


class ResetLink(APIView):
    @described("make_reset_link", returns=OneTimeLink, status=201)
    def post(self, request: Call, id: int) -> Response:
        """A link with which the user sets a new password."""
        by, user = access.require_admin(request.user), get_object_or_404(User, id=id)
        return Response(OneTimeLink.of(links.for_reset(user=user, by=by), request), 201)


urlpatterns = [
    path("users", Users.as_view(), name="users"),
    path("users/<int:id>", OneUser.as_view(), name="user"),
    path("users/<int:id>/reset-link", ResetLink.as_view(), name="reset-link"),
]
