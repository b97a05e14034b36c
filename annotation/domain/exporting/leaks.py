"""The leakage report: what training could learn about the test set."""

from typing import Any

from annotation.domain import records
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.records import Part
from annotation.models import Job, Layer
from tagging.splits import DEV, TEST

CHANGES = ("documents:imported", "documents:split", "import:undone")


def measure(layer: Layer, progress: jobs.Progress | None = None) -> dict[str, Any]:
    """`tagging.leakage.leakage` of all the layer's documents, finished or not."""
    from tagging.leakage import leakage

    return leakage(record for _, record in records.stream(layer, None, Part.GOLD, progress))


@jobs.job("Leakage report")
def report_leakage(job: Job, progress: jobs.Progress) -> jobs.Result:
    report = measure(jobs.layer_of(job), progress)
    return report | {"leave_out": len(report["leave_out"])}


def reports(layer: Layer) -> tuple[Job | None, Job | None]:
    """The job that has the latest report, and the one that is making a newer."""
    rows = layer.jobs.filter(kind=report_leakage.name)
    latest = rows.filter(result__isnull=False, finished__isnull=False).order_by("-finished").first()
    running = rows.filter(state__in=Job.ACTIVE).defer("result").first()
    return latest, running


def is_stale(layer: Layer, latest: Job | None) -> bool:
    """Whether documents have come, gone or moved since the report was begun."""
    if latest is None or latest.started is None:
        return True
    last = layer.actions.filter(verb__in=CHANGES).order_by("-id").values_list("time").first()
    return bool(last and last[0] > latest.started)


def is_split(layer: Layer) -> bool:
    return layer.project.documents.filter(split__in=[DEV, TEST]).exists()


ROUTINES = [Routine(report_leakage, after=CHANGES, needed=is_split)]
