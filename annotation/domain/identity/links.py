"""Links that work once: for the first admin, for an invitation and for a new password.

No mail is sent: whoever makes a link passes it on. Only a reset opens an account that exists, and
only the installation's admins make those, so a project's admin can reach nobody's account.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.identity import access, people
from annotation.domain.names import check_name
from annotation.models import Link, Project, Role, User

PATH = "join/"
SERVER_FILE, USUAL_SERVER = "address", "http://127.0.0.1:8000"
LASTS = {
    Link.Kind.FIRST_ADMIN: timedelta(days=1),
    Link.Kind.INVITATION: timedelta(days=7),
    Link.Kind.RESET: timedelta(days=1),
}


@dataclass(frozen=True)
class Made:
    """A new link, with the key that cannot be read again."""

    link: Link
    key: str

    def url(self, server: str = "") -> str:
        """`server` is where Goldspan was reached, for when it has no public address."""
        return (
            f"{settings.PUBLIC_URL or server.rstrip('/') or _last_server()}/{PATH}?key={self.key}"
        )


def remember_server(url: str) -> None:
    """A command has no request to tell it the port."""
    with suppress(OSError):  # a full disk must not keep the server from starting
        Path(settings.HOME, SERVER_FILE).write_text(url)


def _last_server() -> str:
    file = Path(settings.HOME, SERVER_FILE)
    return (file.is_file() and file.read_text()) or USUAL_SERVER


def for_first_admin() -> Made | None:
    """Only whoever can read the server's output learns it, not whoever reaches the port first."""
    return None if people.admins().exists() else _make(Link(kind=Link.Kind.FIRST_ADMIN))


@transaction.atomic
def invite(*, project: Project, role: Role, note: str = "", by: User | None) -> Made:
    if note:
        check_name("invitation", note, longest=100)
    log("invitation:made", by=by, project=project, role=role.label, note=note)
    return _make(Link(kind=Link.Kind.INVITATION, project=project, role=role, note=note, by=by))


@transaction.atomic
def for_reset(*, user: User, by: User | None) -> Made:
    """It replaces any earlier one. It is also how an annotator from a file gets a login."""
    people.check_active(user)
    user.resets.all().delete()
    log("reset:made", by=by, user=user.username)
    return _make(Link(kind=Link.Kind.RESET, user=user, by=by))


def invitations(project: Project) -> QuerySet[Link]:
    return _unexpired().filter(project=project).select_related("by").order_by("-id")


@transaction.atomic
def withdraw(*, invitation: Link, by: User) -> None:
    invitation.delete()
    log("invitation:withdrawn", by=by, project=invitation.project, note=invitation.note)


def find(key: str) -> Link | None:
    """The link, if it is unused and its maker could still make it."""
    link = _unexpired().filter(digest=people.digest(key)).first()
    if link is None or (link.kind == Link.Kind.FIRST_ADMIN and people.admins().exists()):
        return None
    if link.by is None or link.by.is_admin:
        return link
    may_invite = link.project_id and access.role_in(link.by, link.project_id) == Role.ADMIN
    return link if may_invite else None


def sign_up(*, link: Link, name: str, password: str) -> User:
    """Use an invitation, or the first admin's link, as someone new."""
    first = link.kind == Link.Kind.FIRST_ADMIN
    user = people.unsaved_user(name, password, admin=first)
    with transaction.atomic():
        people.new_user(user, by=link.by)
        if first:
            _use_up(link)
            Link.objects.filter(kind=link.kind).delete()
        else:
            join(link=link, user=user)
    return user


@transaction.atomic
def join(*, link: Link, user: User) -> None:
    """Use an invitation as someone who has an account."""
    assert link.project is not None and link.role is not None
    if link.project.memberships.filter(user=user).exists():
        raise Clash(f"You are already in this project as “{user}”. The link is still unused.")
    _use_up(link)
    people.set_role(project=link.project, user=user, role=Role(link.role), by=link.by)


def reset_password(*, link: Link, password: str) -> User:
    """Whoever had the old password loses the logins and the tokens that it gave them."""
    user = link.user
    assert user is not None
    people.set_password(user, password)
    with transaction.atomic():
        _use_up(link)
        user.save(update_fields=["password"])
        user.tokens.all().delete()
        user.identities.all().delete()
        log("password:reset", by=user)
    return user


def _make(link: Link) -> Made:
    key, now = secrets.token_urlsafe(32), timezone.now()
    Link.objects.filter(expires__lte=now).delete()
    link.digest, link.expires = people.digest(key), now + LASTS[Link.Kind(link.kind)]
    link.save()
    return Made(link, key)


def _unexpired() -> QuerySet[Link]:
    return Link.objects.filter(expires__gt=timezone.now())


def _use_up(link: Link) -> None:
    if not Link.objects.filter(id=link.id).delete()[0]:
        raise Clash("This link has just been used. Ask for a new one.")
