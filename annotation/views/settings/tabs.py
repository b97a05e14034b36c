"""What the tabs share: their frame, and the way that a form or a button reaches the domain."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotation.domain.annotating import batches, rechecks
from annotation.domain.setup import layer_rules, merging, starting
from annotation.models import Job, Layer
from annotation.views.pages import PageRequest
from annotation.wording import counted as counted
from tagging.errors import InputError

T = TypeVar("T")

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
        job = layer.jobs.filter(kind=kind.name).last()
        if job and (job.finished is None or job.finished > timezone.now() - NEWS):
            yield job


class Form(forms.Form):
    """Filled from a request that is a POST. Give None for a second form of the same page."""

    def __init__(self, request: Any, **options: Any) -> None:
        posted = request.POST if request and request.method == "POST" else None
        super().__init__(posted, label_suffix="", **options)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """What the domain refuses is shown on the form, which keeps what was typed."""
        try:
            yield
        except InputError as error:
            self.add_error(None, str(error))


@contextmanager
def refusals(request: HttpRequest) -> Iterator[None]:
    """What the domain refuses a button is shown on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def fields_as(shape: type[T], fields: Mapping[str, Any]) -> T:
    """A form's values, held to the same limits as the API's."""
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`")) from None


def area(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder, "dir": "auto"})


class PercentField(forms.FloatField):
    """Typed as a percentage, and kept as a share of 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float:
        return float(super().clean(value)) / 100
