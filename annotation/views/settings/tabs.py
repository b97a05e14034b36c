"""The frame that the tabs share, with the jobs that each has begun."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotation.domain.annotating import batches, rechecks
from annotation.domain.setup import layer_rules, merging, starting
from annotation.models import Job, Layer
from annotation.views.pages import PageRequest

TABS = {
    "settings": "Labels",
    "settings-guidelines": "Guidelines",
    "settings-layer": "Layers and rules",
    "settings-people": "People",
    "settings-workflow": "Workflow",
    "settings-webhooks": "Webhooks",
    "settings-project": "Project",
}
JOBS = {
    "settings": [merging.settle_merged, rechecks.send_silent],
    "settings-layer": [layer_rules.tighten, starting.make_tasks],
    "settings-workflow": [batches.update_tasks, batches.fill_batch, batches.empty_batch],
}
NEWS = timedelta(minutes=10)  # for so long, a job that went wrong is still shown


def show(request: PageRequest, tab: str, template: str, **context: Any) -> HttpResponse:
    frame = {"tabs": TABS, "tab": tab, "tab_title": TABS[tab], "layer": request.layer}
    jobs = list(_latest_jobs(request.layer, tab))
    return render(request, f"settings/{template}.html", frame | {"jobs": jobs} | context)


def _latest_jobs(layer: Layer, tab: str) -> Iterator[Job]:
    for kind in JOBS.get(tab, ()):
        job = kind.latest(layer.jobs)
        if job and (job.finished is None or job.finished > timezone.now() - NEWS):
            yield job
