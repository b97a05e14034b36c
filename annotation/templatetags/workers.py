"""What waits while no worker takes it."""

from typing import Any

from django import template
from django.db.models import Count

from annotation.models import Job, Role
from annotation.site import presence
from annotation.views.navigation import Navigation

register = template.Library()

KEPT_FRESH = {"default": ["proposals", "figures"], "taggers": ["new suggestions"]}


@register.simple_tag
def stoppage(nav: Navigation) -> dict[str, Any] | None:
    queues = list(filter(presence.is_missing, Job.Queue.values))
    if not queues:
        return None
    waiting = [what for queue in queues for what in KEPT_FRESH[queue]]
    if nav.project and nav.role == Role.ADMIN:
        queued = nav.project.jobs.filter(
            state=Job.State.QUEUED, queue__in=queues, routine=False, parent=None
        )
        counts = queued.values_list("title").annotate(Count("id")).order_by("title")
        waiting[:0] = [f"{title} ({count})" for title, count in counts]
    return {"cause": presence.cause(), "waiting": waiting}
