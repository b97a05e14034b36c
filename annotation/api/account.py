"""Your own account."""

from datetime import datetime

import msgspec
from django.contrib.auth import update_session_auth_hash
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.users import UserView
from annotation.domain.identity import accounts, people


class PasswordChange(msgspec.Struct, forbid_unknown_fields=True):
    current: str
    new: str


class NewApiToken(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""


class ApiTokenView(msgspec.Struct):
    id: int
    name: str
    created: datetime


class MadeApiToken(msgspec.Struct):
    token: str  # it cannot be read again


class Account(APIView):
    @described("get_account", returns=UserView)
    def get(self, request: Call) -> Response:
        """Who you are."""
        return Response(UserView.of(request.user))


class Password(APIView):
    @described("change_password", body=PasswordChange, status=204)
    def put(self, request: Call) -> Response:
        """Change your password. Your other logins end, and your tokens stay."""
        asked = body(request, PasswordChange)
        accounts.change_password(user=request.user, current=asked.current, new=asked.new)
        if request.session.session_key:
            update_session_auth_hash(request, request.user)
        return Response(status=204)


class ApiTokens(APIView):
    @described("list_api_tokens", returns=list[ApiTokenView])
    def get(self, request: Call) -> Response:
        """Your API tokens, the newest first."""
        tokens = request.user.tokens.order_by("-id")
        return Response([ApiTokenView(each.id, each.name, each.created) for each in tokens])

    @described("make_api_token", body=NewApiToken, returns=MadeApiToken, status=201)
    def post(self, request: Call) -> Response:
        """A token that can do all that you can."""
        name = body(request, NewApiToken).name
        token = people.new_token(user=request.user, name=name, by=request.user)
        return Response(MadeApiToken(token), 201)


class OneApiToken(APIView):
    @described("revoke_api_token", status=204)
    def delete(self, request: Call, id: int) -> Response:
        """Revoke one of your tokens."""
        people.revoke_token(get_object_or_404(request.user.tokens, id=id))
        return Response(status=204)


urlpatterns = [
    path("account", Account.as_view(), name="account"),
    path("account/password", Password.as_view(), name="password"),
    path("account/tokens", ApiTokens.as_view(), name="api-tokens"),
    path("account/tokens/<int:id>", OneApiToken.as_view(), name="api-token"),
]
