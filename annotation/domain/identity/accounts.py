"""Changing an account: its password, its rights, and whether it may be used at all."""

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotation.domain.actions import log
from annotation.domain.identity import logins, members, people
from annotation.models import Link, User
from tagging.errors import InputError


class UserChange(msgspec.Struct, forbid_unknown_fields=True):
    admin: bool | None = None
    active: bool | None = None


@transaction.atomic
def change(*, user: User, fields: UserChange, by: User) -> None:
    if fields.admin is not None:
        set_admin(user=user, admin=fields.admin, by=by)
    if fields.active is not None:
        set_active(user=user, active=fields.active, by=by)


def everyone(name_holds: str = "") -> QuerySet[User]:
    """Each has `way_in`. Those who came in a file can be many, and are last."""
    found = User.objects.filter(username__icontains=name_holds)
    return found.annotate(way_in=people.has_way_in()).order_by("-is_active", "-way_in", "username")


def change_password(*, user: User, current: str, new: str) -> None:
    """It signs the user out everywhere else."""
    with logins.attempt(user.username, browser="signed in"):
        if not user.check_password(current):
            raise InputError("That is not your current password.")
    people.set_password(user, new)
    with transaction.atomic():
        user.save(update_fields=["password"])
        user.resets.all().delete()
        log("password:changed", by=user)


@transaction.atomic
def set_admin(*, user: User, admin: bool, by: User | None) -> None:
    if admin == user.is_admin:
        return
    _check_not_self(user, by)
    user.is_admin = admin
    user.save(update_fields=["is_admin"])
    log("admin:made" if admin else "admin:unmade", by=by, user=user.username)


@transaction.atomic
def set_active(*, user: User, active: bool, by: User | None) -> None:
    """Deactivation keeps the person's work and roles, and ends every way in that they have."""
    if active == user.is_active:
        return
    _check_not_self(user, by)
    user.is_active = active
    if not active:
        user.deactivations += 1
        user.tokens.all().delete()
        user.resets.all().delete()
        Link.objects.filter(by=user).delete()
    user.save(update_fields=["is_active", "deactivations"])
    if not active:
        members.free_tasks(user.annotations.all())
    log("user:reactivated" if active else "user:deactivated", by=by, user=user.username)


def _check_not_self(user: User, by: User | None) -> None:
    if user == by:
        raise InputError("Ask another admin to do that, so that the installation always has one.")
