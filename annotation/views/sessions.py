"""Signing in and out."""

import secrets
from datetime import timedelta

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme

from annotation.domain.actions import log
from annotation.domain.identity import logins, people
from annotation.models import User
from annotation.views.forms import Form
from tagging import limits

BROWSER_KNOWN_FOR = timedelta(days=365)


class PasswordField(forms.CharField):
    def __init__(self, label: str, *, new: bool = False, help_text: str = "") -> None:
        widget = forms.PasswordInput({"autocomplete": f"{'new' if new else 'current'}-password"})
        super().__init__(
            label=label, strip=False, max_length=1000, widget=widget, help_text=help_text
        )


class NameField(forms.CharField):
    def __init__(self) -> None:
        hints = {"autofocus": True, "autocapitalize": "none", "autocomplete": "username"}
        widget = forms.TextInput(hints)
        super().__init__(label="Name", max_length=limits.ANNOTATOR_LENGTH, widget=widget)


class LoginForm(Form):
    username = NameField()
    password = PasswordField("Password")


def sign_in(request: HttpRequest) -> HttpResponse:
    form, onward = LoginForm(request), wanted_next(request)
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password"]
        browser = request.get_signed_cookie(_cookie(name), "", salt=name) or ""
        with form.refusals():
            user = logins.check(name=name, password=password, browser=browser)
            return let_in(request, user, onward)
    context = {
        "form": form,
        "next": onward,
        "single_sign_on": bool(settings.OIDC_ISSUER),
        "no_admin": not people.admins().exists(),
    }
    return render(request, "login.html", context)


def let_in(request: HttpRequest, user: User, onward: str) -> HttpResponse:
    """Sign in, and mark the browser as one of this user's (see `domain.identity.logins`)."""
    login(request, user)
    log("user:signed-in", by=user)
    response = redirect(onward)
    response.set_signed_cookie(
        _cookie(user.username),
        secrets.token_hex(8),
        salt=user.username,
        max_age=BROWSER_KNOWN_FOR,
        path="/login/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def wanted_next(request: HttpRequest) -> str:
    """The page of this site that the visitor was on the way to."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    is_ours = asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None)
    return asked if is_ours else "/"


def _cookie(name: str) -> str:
    """One for each person, since people share computers."""
    return f"goldspan_browser_{people.digest(name)[:8]}"


urlpatterns = [
    path("login/", sign_in, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
