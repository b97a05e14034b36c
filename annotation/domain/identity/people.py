"""Users, their roles and their API tokens."""

import hashlib
import secrets
from collections.abc import Collection

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.models import ApiToken, Identity, Membership, Project, Role, User, prepared
from tagging import limits
from tagging.errors import InputError


def find(name: str) -> User:
    user = User.objects.filter(username=name).first()
    if user is None:
        raise InputError(f"There is no user “{name}”. Add one with: goldspan user add NAME")
    return user


def has_way_in() -> Q:
    """Of a user: they have a password, a token or a single sign-on."""
    return (
        ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
        | Exists(ApiToken.objects.filter(user=OuterRef("id")))
        | Exists(Identity.objects.filter(user=OuterRef("id")))
    )


def admins() -> QuerySet[User]:
    return User.objects.filter(is_admin=True, is_active=True)


@transaction.atomic
def add_user(
    *, name: str, password: str | None = None, admin: bool = False, by: User | None = None
) -> User:
    """Make a user, or give one who exists a new password or the admin's rights.

    That is for the operator's commands. Whoever picks a name over the web goes through `new_user`.
    """
    check_name("user", name, longest=limits.ANNOTATOR_LENGTH)
    user = named([name])[name]
    if password is not None:
        set_password(user, password)
    user.is_admin = user.is_admin or admin
    user.save()
    log("user:added", by=by, user=name, admin=user.is_admin)
    return user


def unsaved_user(name: str, password: str | None, *, admin: bool = False) -> User:
    """For `new_user`. Hashing a password is slow, so it is done before any transaction."""
    check_name("user", name, longest=limits.ANNOTATOR_LENGTH)
    user = User(username=name, password=make_password(None), is_admin=admin)
    if password is not None:
        set_password(user, password)
    return user


@transaction.atomic
def new_user(user: User, *, by: User | None = None) -> User:
    """Save a user under a name that nobody has, not even an annotator who came in a file."""
    taken = Clash(f"The name “{user.username}” is taken. Choose another.")
    if User.objects.filter(username__iexact=user.username).exists():
        raise taken
    try:
        user.save(force_insert=True)
    except IntegrityError:
        raise taken from None
    log("user:added", by=by, user=user.username, admin=user.is_admin)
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
def new_token(*, user: User, name: str = "", by: User | None = None) -> str:
    """A new API token, which cannot be read again."""
    check_active(user)
    if name:
        check_name("token", name, longest=100)
    token = f"gs_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=digest(token), name=name)
    log("token:made", by=by, user=user.username, name=name)
    return token


@transaction.atomic
def revoke_token(token: ApiToken) -> None:
    token.delete()
    log("token:revoked", by=token.user, name=token.name)


def holder_of(token: str) -> User | None:
    return next(iter(_holders(digest(token))), None)


@prepared.select
def _holders(hashed: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=hashed, is_active=True)


def check_active(user: User) -> None:
    if not user.is_active:
        raise InputError(f"“{user}” is deactivated. An admin of the installation can undo that.")


def digest(secret: str) -> str:
    """Of a long random secret, which needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()
