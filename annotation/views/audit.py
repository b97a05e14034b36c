"""The Audit page."""

from typing import Annotated

import msgspec
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.api.bodies import LARGEST_NUMBER, from_text
from annotation.domain.identity import access
from annotation.domain.operating import audit
from annotation.views.navigation import MenuItem

PAGE_SIZE = 100


class Asked(audit.AuditFilter, kw_only=True):
    """The log is too long to count, so a page begins before an id."""

    before: Annotated[int, msgspec.Meta(ge=0, le=LARGEST_NUMBER)] = 0


@login_required
def every_action(request: HttpRequest) -> HttpResponse:
    user, asked = access.person(request.user), from_text(request.GET.dict(), Asked)
    rows = audit.actions_for(user, asked)
    found = list((rows.filter(id__lt=asked.before) if asked.before else rows)[: PAGE_SIZE + 1])
    context = {
        "rows": [
            (
                each,
                each.verb.replace(":", " "),
                {k: _words(v) for k, v in audit.details(each).items()},
            )
            for each in found[:PAGE_SIZE]
        ],
        "older": found[PAGE_SIZE - 1].id if found[PAGE_SIZE:] else None,
        "asked": asked,
        "projects": audit.projects_of(user),
        "shown": list(audit.SHOWN),
    }
    return render(request, "jobs/audit.html", context)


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
