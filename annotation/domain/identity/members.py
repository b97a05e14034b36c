"""A project's people. Whoever leaves, their work stays under their name."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.domain.actions import log
from annotation.domain.adjudicating import gold
from annotation.domain.errors import Clash
from annotation.domain.identity import people
from annotation.domain.setup import projects
from annotation.models import Annotation, Layer, Membership, Project, Role, User
from tagging.errors import InputError


def role_named(name: str) -> Role:
    for role in Role:
        if role.label == name:
            return role
    raise InputError(f"“{name}” is no role. Use {', '.join(Role.labels)}.")


def of_project(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by("-role", "user__username")


def with_access(project: Project) -> QuerySet[User]:
    """Those who have a way in, and may open the project."""
    return User.objects.filter(
        Q(id__in=project.memberships.values("user")) | Q(is_admin=True),
        people.has_way_in(),
        is_active=True,
    )


@transaction.atomic
def add(*, project: Project, name: str, role: Role, by: User) -> User:
    """Add someone who has an account. Others are invited, so that only they know their password."""
    user = User.objects.filter(username=name).first()
    if user is None:
        raise InputError(f"There is no user “{name}”. To bring in someone new, invite them.")
    if project.memberships.filter(user=user).exists():
        raise Clash(f"“{name}” is already in this project.")
    people.set_role(project=project, user=user, role=role, by=by)
    return user


@transaction.atomic
def change_role(*, membership: Membership, role: Role, by: User) -> None:
    if role != Role.ADMIN:
        _keep_an_admin(membership, by)
    people.set_role(project=membership.project, user=membership.user, role=role, by=by)
    membership.role = role


@transaction.atomic
def remove(*, membership: Membership, by: User) -> None:
    """They stay listed in their batches, since a batch with nobody would be open to everybody."""
    project, user = membership.project, membership.user
    _keep_an_admin(membership, by)
    membership.delete()
    free_tasks(Annotation.objects.filter(annotator=user, task__layer__project=project))
    log("member:removed", by=by, project=project, user=user.username)


@transaction.atomic
def free_tasks(work: QuerySet[Annotation]) -> None:
    """Let others have the tasks that this work holds. The drafts are kept."""
    work.filter(recheck__gt=0).update(recheck=0)
    leased = work.filter(leased_until__isnull=False)
    by_layer = defaultdict(list)
    for task_id, layer_id in leased.values_list("task_id", "task__layer_id"):
        by_layer[layer_id].append(task_id)
    for layer_id, task_ids in by_layer.items():
        leased.filter(task_id__in=task_ids).update(leased_until=None)
        gold.refresh(Layer.objects.get(id=layer_id), task_ids)


def _keep_an_admin(leaving: Membership, by: User) -> None:
    project = leaving.project
    projects.lock(project)  # two cannot both step down
    admins = project.memberships.filter(role=Role.ADMIN, user__in=with_access(project))
    if not by.is_admin and not admins.exclude(id=leaving.id).exists():
        raise InputError(
            f"“{leaving.user}” is the project's last admin. Make someone else an admin first."
        )
