"""Users, their roles and their API tokens."""

import hashlib
import secrets
from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.names import check_name
from annotation.models import ApiToken, Membership, Project, Role, User
from tagging.errors import InputError


def find(name: str) -> User:
    user = User.objects.filter(username=name).first()
    if user is None:
        raise InputError(f"There is no user “{name}”. Add one with: goldspan user add NAME")
    return user


@transaction.atomic
def add_user(
    *, name: str, password: str | None = None, admin: bool = False, by: User | None = None
) -> User:
    """Make a user, or give one who exists a new password or the admin's rights."""
    check_name("user", name, longest=150)
    user = named([name])[name]
    if password is not None:
        set_password(user, password)
    user.is_admin = user.is_admin or admin
    user.save()
    log("user:added", by=by, user=name, admin=user.is_admin)
    return user


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.set_password(password)


def named(names: Collection[str]) -> dict[str, User]:
    """The users with these names. Those that are missing are made, without a login."""
    users = User.objects.in_bulk(names, field_name="username")
    missing = [name for name in names if name not in users]
    if not missing:
        return users
    made = [User(username=name, password=make_password(None)) for name in missing]
    User.objects.bulk_create(made, ignore_conflicts=True)
    return User.objects.in_bulk(names, field_name="username")


@transaction.atomic
def set_role(*, project: Project, user: User, role: Role, by: User | None = None) -> None:
    Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})
    log("role:set", by=by, project=project, user=user.username, role=role.label)


@transaction.atomic
def new_token(*, user: User, name: str = "") -> str:
    """A new API token, which cannot be read again."""
    token = f"gs_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=_digest(token), name=name)
    log("token:made", by=user, name=name)
    return token


def holder_of(token: str) -> User | None:
    holders = User.objects.filter(tokens__digest=_digest(token), is_active=True)
    return next(iter(holders), None)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
