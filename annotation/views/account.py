"""One's own account: the password and the API tokens."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.identity import accounts, people
from annotation.views.forms import Form
from annotation.views.links import NewPasswordForm
from annotation.views.navigation import MenuItem
from annotation.views.pages import UserRequest
from annotation.views.sessions import PasswordField
from annotation.views.single_sign_on import connect_key


class PasswordForm(NewPasswordForm):
    current = PasswordField("Current password")
    field_order = ["current"]


class TokenForm(Form):
    name = forms.CharField(label="What it is for", max_length=100)


@login_required
def account(request: UserRequest) -> HttpResponse:
    form = PasswordForm(request)
    if form.is_valid():
        given = form.cleaned_data
        with form.refusals():
            accounts.change_password(
                user=request.user, current=given["current"], new=given["password"]
            )
            update_session_auth_hash(request, request.user)
            messages.success(request, "Your password is changed, and your other logins have ended.")
            return redirect("account")
    return _show(request, password_form=form)


@login_required
def new_token(request: UserRequest) -> HttpResponse:
    form = TokenForm(request)
    if form.is_valid():
        with form.refusals():
            name = form.cleaned_data["name"]
            token = people.new_token(user=request.user, name=name, by=request.user)
            return _show(request, token=token)
    return _show(request, token_form=form)


@login_required
@require_POST
def revoke_token(request: UserRequest, id: int) -> HttpResponse:
    people.revoke_token(get_object_or_404(request.user.tokens, id=id))
    messages.success(request, "The token is revoked.")
    return redirect("account")


def _show(request: UserRequest, **context: Any) -> HttpResponse:
    usual = {
        "password_form": PasswordForm(None),
        "token_form": TokenForm(None),
        "tokens": request.user.tokens.order_by("-id"),
        "connect_key": settings.OIDC_ISSUER and connect_key(request),
    }
    return render(request, "people/account.html", usual | context)


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/", new_token, name="new-token"),
    path("account/tokens/<int:id>/revoke", revoke_token, name="revoke-token"),
]
MENU = [MenuItem("Account", "account", order=10)]
