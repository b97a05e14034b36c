"""Signing in through an OpenID Connect provider. Authlib, in the `oidc` extra, speaks to it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.domain.identity import access, identities
from annotation.views.forms import refusals
from annotation.views.sessions import let_in, wanted_next
from tagging.errors import InputError

logger = logging.getLogger(__name__)


def begin(request: HttpRequest) -> HttpResponse:
    connecting = constant_time_compare(request.GET.get("connect", ""), connect_key(request))
    back = reverse("single-sign-on-done")
    back = settings.PUBLIC_URL + back if settings.PUBLIC_URL else request.build_absolute_uri(back)
    with refusals(request), _provider() as provider:
        response: HttpResponse = provider.authorize_redirect(request, back)
        request.session["single_sign_on"] = {"next": wanted_next(request), "connect": connecting}
        return response
    return redirect("login")


def done(request: HttpRequest) -> HttpResponse:
    plan = request.session.pop("single_sign_on", {})
    connecting = plan.get("connect") and request.user.is_authenticated
    with refusals(request):
        with _provider() as provider:
            claims = provider.authorize_access_token(request).get("userinfo")
        if not claims:
            raise InputError("The provider sent no ID token. It must speak OpenID Connect.")
        if not connecting:
            return let_in(request, identities.user_for(claims), plan.get("next", "/"))
        identities.connect(user=access.person(request.user), claims=claims)
        messages.success(request, "You can now sign in with single sign-on.")
    return redirect("account" if connecting else "login")


def connect_key(request: HttpRequest) -> str:
    """Known only to this login's pages, so that no other site can begin to connect an account."""
    return salted_hmac("goldspan.connect", request.session.session_key or "").hexdigest()


@contextmanager
def _provider() -> Iterator[Any]:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        from authlib.common.errors import AuthlibBaseError
        from requests import RequestException
    except ImportError:
        raise InputError("Single sign-on needs: pip install 'goldspan[oidc]'") from None
    try:
        yield _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    except (AuthlibBaseError, RequestException) as error:
        logger.warning("Single sign-on failed: %r", error)
        raise InputError("Single sign-on failed. Try again; the server's log says why.") from None


@cache
def _client(issuer: str, client_id: str, client_secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=identities.discovery_url(issuer),
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


urlpatterns = [
    path("login/oidc/", begin, name="single-sign-on"),
    path("login/oidc/done/", done, name="single-sign-on-done"),
]
