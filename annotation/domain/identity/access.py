"""Fetching and authorizing in one step: 404 for an outsider, 403 for too low a role."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.domain.setup import layers, projects
from annotation.models import Conflict, Job, Layer, Membership, Project, Role, User, prepared

Visitor = User | AnonymousUser


def person(visitor: Visitor) -> User:
    if not isinstance(visitor, User):
        raise PermissionDenied("Sign in first.")
    return visitor


def role_in(visitor: Visitor, project_id: int) -> Role | None:
    user = person(visitor)
    if user.is_admin:
        return Role.ADMIN
    return next((Role(role) for (role,) in _roles(project_id, user)), None)


@prepared.select
def _roles(project_id: int, user: User) -> QuerySet[Membership, tuple[int]]:
    return Membership.objects.filter(project_id=project_id, user=user).values_list("role")


def require(visitor: Visitor, project_id: int, role: Role) -> Role:
    """The visitor's role in the project, which must be at least `role`."""
    held = role_in(visitor, project_id)
    if held is None:
        raise Http404
    if held < role:
        raise PermissionDenied(f"This is for the project's {role.label}s.")
    return held


def require_admin(visitor: Visitor) -> User:
    user = person(visitor)
    if not user.is_admin:
        raise PermissionDenied("This is for the admins of this installation.")
    return user


def project(visitor: Visitor, slug: str, role: Role) -> Project:
    found = projects.named(slug)
    if found is None:
        raise Http404
    require(visitor, found.id, role)
    return found


def layer(visitor: Visitor, slug: str, name: str | None, role: Role) -> Layer:
    """The named layer or, with no name, the project's only one."""
    return layers.find(project(visitor, slug, role), name)


def conflict(visitor: Visitor, pk: int) -> Conflict:
    """The refusal does not depend on whether there is one.

    Or else an annotator could try ids, and revise their work until its conflicts had gone.
    """
    found = Conflict.objects.select_related("task__document", "task__layer").filter(id=pk).first()
    role = found and role_in(visitor, found.task.layer.project_id)
    if found and role and role >= Role.ADJUDICATOR:
        return found
    user = person(visitor)
    if not user.is_admin and {each.role for each in user.memberships.all()} == {Role.ANNOTATOR}:
        raise PermissionDenied("This is for a project's adjudicators.")
    raise Http404


def job(visitor: Visitor, pk: int, starter: Role = Role.ADJUDICATOR) -> Job:
    """A job is for its project's admins, and for whoever started it, from the role `starter` up."""
    found = get_object_or_404(Job, id=pk)
    if found.project_id is None:
        if not person(visitor).is_admin:
            raise Http404
        return found
    own = found.by_id == person(visitor).id
    require(visitor, found.project_id, starter if own else Role.ADMIN)
    return found
