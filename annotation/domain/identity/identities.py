"""Users who sign in through an OpenID Connect provider."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.identity import people
from annotation.models import Identity, User
from tagging.errors import InputError

Claims = Mapping[str, Any]  # of an ID token that has been verified


def discovery_url(issuer: str) -> str:
    return f"{issuer.rstrip('/')}/.well-known/openid-configuration"


@transaction.atomic
def user_for(claims: Claims) -> User:
    """A newcomer gets a new account, in no project. A name never leads to one that exists."""
    if known := _known(claims):
        people.check_active(known.user)
        return known.user
    wanted = claims.get("preferred_username") or claims.get("email") or claims["sub"]
    name = "".join(filter(str.isprintable, str(wanted)))[:100].strip() or "user"
    try:
        user = people.new_user(people.unsaved_user(name, None))
    except Clash:
        user = people.new_user(people.unsaved_user(f"{name}-{secrets.token_hex(3)}", None))
    connect(user=user, claims=claims)
    return user


@transaction.atomic
def connect(*, user: User, claims: Claims) -> None:
    """Let someone who has proved both of them sign in to this account with that identity."""
    known = _known(claims)
    if known and known.user != user:
        raise InputError(f"That single sign-on already belongs to “{known.user}”.")
    if not known:
        Identity.objects.create(user=user, issuer=claims["iss"], subject=claims["sub"])
        log("identity:connected", by=user, issuer=claims["iss"])


def _known(claims: Claims) -> Identity | None:
    return Identity.objects.filter(issuer=claims["iss"], subject=claims["sub"]).first()
