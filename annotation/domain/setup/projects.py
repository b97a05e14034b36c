"""Making, finding and changing projects."""

from typing import Annotated

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.text import slugify
from msgspec import UNSET, UnsetType

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.domain.text import segments
from annotation.models import Project, User, prepared
from tagging.errors import InputError


class ProjectFields(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What is left out stays as it is. `day_first` says how 03/04 reads, or is null."""

    name: str | UnsetType = UNSET
    description: Annotated[str, msgspec.Meta(max_length=2000)] | UnsetType = UNSET
    day_first: bool | UnsetType | None = UNSET


def slug_of(name: str) -> str:
    return slugify(name.replace(".", "-"), allow_unicode=True)[:100]


def named(name: str) -> Project | None:
    """The project with this slug or name. One that was renamed keeps its slug."""
    if "\0" in name:  # PostgreSQL cannot even look for it
        return None
    return next(iter(_with(slug=slug_of(name)) or _with(name=name)), None)


@prepared.select
def _with(**column: str) -> QuerySet[Project]:
    found = Project.objects.select_related("tokenization__normalization")
    return found.filter(**column).order_by("id")


def find(name: str) -> Project:
    project = named(name)
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)[:20])
        hint = f"The projects are: {known}." if known else "Make one with: goldspan import"
        raise InputError(f"There is no project “{name}”. {hint}")
    return project


@transaction.atomic
def create(
    *, name: str, description: str = "", simulated: bool = False, by: User | None = None
) -> Project:
    check_name("project", name, longest=100)
    if not slug_of(name):
        raise InputError("A project's name needs a letter or a digit.")
    if named(name):
        raise Clash(f"There is already a project “{name}”.")
    try:
        project = Project.objects.create(
            slug=slug_of(name),
            name=name,
            description=description,
            simulated=simulated,
            tokenization=segments.new_tokenization(None),
        )
    except IntegrityError:
        raise Clash(f"There is already a project “{slug_of(name)}”.") from None
    project.tokenizations.add(project.tokenization)
    log("project:created", by=by, project=project)
    return project


@transaction.atomic
def change(*, project: Project, fields: ProjectFields, by: User | None = None) -> None:
    """The slug never changes, so that links and scripts go on working."""
    given = msgspec.to_builtins(fields)
    name = given.get("name", project.name)
    check_name("project", name, longest=100)
    if named(name) not in (None, project):
        raise Clash(f"There is already a project “{name}”.")
    for field, value in given.items():
        setattr(project, field, value)
    project.save(update_fields=list(given))
    log("project:changed", by=by, project=project, fields=list(given))


def find_or_create(name: str, *, by: User | None = None) -> Project:
    try:
        return named(name) or create(name=name, by=by)
    except Clash:  # another command has just made it
        return find(name)


def lock(project: Project) -> None:
    """Make whoever else changes the project's documents or its admins wait for this transaction."""
    Project.objects.select_for_update(no_key=True).get(id=project.id)
