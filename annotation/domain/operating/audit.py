"""What an admin may look back on: the actions and the jobs of the projects that they run."""

from typing import Literal, TypeVar

import msgspec
from django.db.models import Q, QuerySet

from annotation.domain import actions
from annotation.domain.identity import access
from annotation.models import Action, Job, Project, Role, User

COPIES = Q(verb__endswith=":downloaded") | Q(
    verb__in=["layer:exported", "backup:made", "project:archived"]
)
SHOWN = {
    "administration": Q(task=None) & ~Q(verb="step:advanced"),
    "downloads": Q(task=None) & COPIES,
    "everything": ~Q(verb__startswith=actions.PRIVATE),
}

M = TypeVar("M", Action, Job)


class AuditFilter(msgspec.Struct, kw_only=True):
    project: str = ""
    user: str = ""
    show: Literal["administration", "downloads", "everything"] = "administration"


class JobFilter(msgspec.Struct, kw_only=True):
    project: str = ""
    state: Literal["", "queued", "running", "done", "failed", "cancelled"] = ""


def projects_of(user: User) -> QuerySet[Project]:
    if user.is_admin:
        return Project.objects.order_by("name")
    run = Project.objects.filter(memberships__user=user, memberships__role=Role.ADMIN)
    return run.order_by("name")


def actions_for(user: User, asked: AuditFilter) -> QuerySet[Action]:
    rows = _within(Action.objects.filter(SHOWN[asked.show]), user, asked.project)
    return rows.filter(by__username=asked.user) if asked.user else rows


def jobs_for(user: User, asked: JobFilter) -> QuerySet[Job]:
    """A routine is listed only while there is something to say of it."""
    rows = Job.objects.filter(parent=None).exclude(routine=True, state=Job.State.DONE)
    rows = _within(rows.defer("result"), user, asked.project)
    return rows.filter(state=asked.state) if asked.state else rows


def details(action: Action) -> dict[str, object]:
    """Without the spans, whose values and comments can quote the text."""
    return {key: value for key, value in action.data.items() if key not in ("added", "removed")}


def _within(rows: QuerySet[M], user: User, slug: str) -> QuerySet[M]:
    if slug:
        rows = rows.filter(project=access.project(user, slug, Role.ADMIN))
    elif not user.is_admin:
        rows = rows.filter(project__in=list(projects_of(user)))
    return rows.prefetch_related("by", "project", "layer").order_by("-id")
