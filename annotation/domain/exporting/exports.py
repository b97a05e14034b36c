"""Exporting a layer. The formats verify what they write, and list what they cannot express."""

from pathlib import Path

import msgspec
from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from annotation.domain import actions
from annotation.domain.background import jobs
from annotation.domain.exporting.selection import ExportOptions, Selection, check_source
from annotation.domain.setup import holding
from annotation.models import Job, Layer, User
from tagging import formats

# A layer this small is checked at once, and not by a worker.
SMALL_TASKS = 400
SMALL_CHARACTERS = 100_000


def new_job(
    *, layer: Layer, options: ExportOptions, target: Path | None = None, by: User | None = None
) -> Job:
    """A job that writes to `target` or, without one, to a file that `file_of` finds."""
    check_source(layer, options, by)
    params = {"options": msgspec.to_builtins(options), "target": str(target or "")}
    return export_layer.new(layer=layer, by=by, params=params)


def root() -> Path:
    return Path(settings.HOME, "exports")


def file_of(job: Job) -> Path | None:
    """The file of a finished export, for as long as it is kept."""
    done = job.kind == export_layer.name and job.state == Job.State.DONE
    return next((root() / str(job.id)).glob("[!.]*"), None) if done else None


def history(layer: Layer) -> QuerySet[Job]:
    """The exports made for download, the newest first, without their reports."""
    found = layer.jobs.filter(kind=export_layer.name, params__target="")
    return found.select_related("by").defer("result").order_by("-id")


@jobs.job("Export")
@holding.under_one_version
def export_layer(job: Job, progress: jobs.Progress) -> jobs.Result:
    selection = _selection_of(job)
    layer, options = selection.layer, selection.options
    stem = "-".join(filter(None, [layer.project.slug, layer.name, options.split]))
    name = stem + formats.FORMATS[options.format].extension
    target = Path(job.params["target"] or root() / str(job.id) / name)
    written = formats.write(selection.records(progress), target, selection.writing())
    actions.log("layer:exported", by=job.by, project=layer.project, job=job.id)
    return selection.report(written)


@jobs.job("Trying an export")
@holding.under_one_version
def check_export(job: Job, progress: jobs.Progress) -> jobs.Result:
    selection = _selection_of(job)
    return selection.report(formats.survey(selection.records(progress), selection.writing()))


def check(*, layer: Layer, options: ExportOptions, by: User) -> Job:
    """The job that says what this export would hold and reject. One is started, in place of the
    person's last, unless that is about the same export of the layer as it is now."""
    check_source(layer, options, by)
    state = [actions.last_change(layer), layer.project.tokenization_id]
    params = {"options": msgspec.to_builtins(options), "state": state}
    usable = checks(layer, by).exclude(state__in=Job.ENDED_SHORT)
    if (last := usable.order_by("id").last()) and last.params == params:
        return last
    drop_checks(layer, by)
    job = check_export.new(layer=layer, by=by, params=params)
    return jobs.run_here(job) if _is_small(layer) and not options.tokenizer else jobs.start(job)


def checks(layer: Layer, by: User) -> QuerySet[Job]:
    return layer.jobs.filter(kind=check_export.name, by=by)


def drop_checks(layer: Layer, by: User) -> None:
    """So that nothing waits for a worker behind an answer that is no longer wanted."""
    for job in checks(layer, by).filter(state=Job.State.RUNNING):
        jobs.cancel(job)
    recent = timezone.now() - jobs.SILENCE  # a worker may not have let go of those yet
    checks(layer, by).exclude(state=Job.State.CANCELLED, finished__gt=recent).delete()


def _is_small(layer: Layer) -> bool:
    if layer.tasks.all()[SMALL_TASKS:].exists():
        return False
    return sum(layer.tasks.values_list(Length("document__text"), flat=True)) <= SMALL_CHARACTERS


def _selection_of(job: Job) -> Selection:
    return Selection(jobs.layer_of(job), msgspec.convert(job.params["options"], ExportOptions))
