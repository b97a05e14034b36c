"""The Audit page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.operating import audit
from annotation.fields import query
from annotation.models import Action
from annotation.views.navigation import MenuItem
from annotation.views.pages import UserRequest

PAGE_SIZE = 100


class Asked(audit.AuditFilter, kw_only=True):
    """The log is too long to count, so a page begins before an id."""

    before: int = 0


@login_required
def every_action(request: UserRequest) -> HttpResponse:
    asked = query(request, Asked)
    rows = audit.actions_for(request.user, asked)
    found = list((rows.filter(id__lt=asked.before) if asked.before else rows)[: PAGE_SIZE + 1])
    context = {
        "rows": [_row(action) for action in found[:PAGE_SIZE]],
        "older": found[PAGE_SIZE - 1].id if found[PAGE_SIZE:] else None,
        "asked": asked,
        "projects": audit.projects_of(request.user),
        "shown": list(audit.SHOWN),
    }
    return render(request, "jobs/audit.html", context)


def _row(action: Action) -> tuple[Action, str, list[tuple[str, str]]]:
    found = {"task": action.task_id or "", **audit.details(action)}
    if not action.project:
        found.pop("of", None)  # a deleted project's name, which the page has a column for
    details = [(key.replace("_", " "), _words(each)) for key, each in found.items() if each != ""]
    return action, action.verb.replace(":", " "), details


def _words(value: object) -> str:
    match value:
        case dict():
            return ", ".join(f"{key} {_words(each)}" for key, each in value.items())
        case list():
            return ", ".join(map(_words, value))
        case bool():
            return "yes" if value else "no"
    return "none" if value is None else str(value)


urlpatterns = [path("audit/", every_action, name="audit")]
MENU = [MenuItem("Audit", "audit", order=31, admins_only=True)]
