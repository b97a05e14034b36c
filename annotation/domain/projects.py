"""Making and finding projects."""

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotation.domain import segments
from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.models import Project, User
from tagging.errors import InputError


def slug_of(name: str) -> str:
    return slugify(name.replace(".", "-"), allow_unicode=True)[:100]


def named(name: str) -> Project | None:
    """The project with this name or slug."""
    found = Project.objects.filter(slug=slug_of(name)).select_related("tokenization__normalization")
    return next(iter(found), None)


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


def find_or_create(name: str) -> Project:
    try:
        return named(name) or create(name=name)
    except Clash:  # another command has just made it
        return find(name)
