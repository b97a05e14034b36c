"""Importing files, as a job. The steps that a record passes through are in `run`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from django.db.models import QuerySet

from annotation.domain.background import jobs
from annotation.domain.importing import uploads
from annotation.domain.importing.request import ImportOptions
from annotation.domain.importing.run import Report, Run
from annotation.domain.setup import projects
from annotation.models import Job, Project, Task, User, statistics
from tagging import formats
from tagging.formats.csv import as_text

_PARTICULARS = re.compile(r"“.*”|\(.*\)|\d+", re.DOTALL)


def new_job(
    *, project: str, paths: Sequence[Path], options: ImportOptions, by: User | None = None
) -> Job:
    """A job that imports files into the named project, making the project if need be."""
    params = {
        "project": project,
        "paths": [str(path) for path in paths],
        "files": [(path.name or str(path)).encode(errors="replace").decode() for path in paths],
        "options": msgspec.to_builtins(options),
    }
    return import_files.new(project=projects.named(project), by=by, params=params)


@jobs.job("Import")
def import_files(job: Job, progress: jobs.Progress) -> Report:
    run = Run(job)
    paths = [Path(path) for path in job.params["paths"]]
    report = run.take(formats.read(paths, run.options.reading(job.project), progress))
    if report.documents > statistics.FEW_ROWS:
        statistics.vacuum(Task)
    jobs.conclude(job, report)  # since another run would need the files
    if not (report.dry_run or report.rejected):  # else they are kept a while, for another try
        uploads.discard(paths)
    return report


def history(project: Project) -> QuerySet[Job]:
    """The project's imports, the newest first, without their reports."""
    found = project.jobs.filter(kind=import_files.name).select_related("by").defer("result")
    return found.order_by("-id")


def remarks(job: Job) -> Iterator[dict[str, Any]]:
    """Each record that a finished import rejected, then each that it adjusted."""
    for what in ("rejected", "adjusted"):
        yield from ({"what": what, **remark} for remark in (job.result or {}).get(what, ()))


def commonest(remarks: Iterable[dict[str, Any]], most: int) -> list[dict[str, Any]]:
    """The first remark of each of the commonest causes, with the `count` of its like."""
    first: dict[tuple[str, str], dict[str, Any]] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for remark in remarks:
        cause = remark["what"], _PARTICULARS.sub("", remark["reason"]).rpartition(": ")[2]
        first.setdefault(cause, remark)
        counts[cause] += 1
    return [first[cause] | {"count": count} for cause, count in counts.most_common(most)]


def report_as_csv(job: Job) -> bytes:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    columns = ["what", "file", "line", "reason", "id"]
    writer.writerow(columns)
    writer.writerows(
        [as_text(str(each.get(column, ""))) for column in columns] for each in remarks(job)
    )
    return sheet.getvalue().encode("utf-8-sig")
