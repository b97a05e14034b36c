"""A layer's agreement, overall and in slices, which a routine keeps fresh.

A slice is named "KIND:VALUE", such as "batch:3", "version:2" or "suggestions:with".
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from annotation.domain import records
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.records import Part
from annotation.models import Annotation, Job, Layer, Task
from tagging.records import Record

MIXED = "mixed"  # a document's annotators did not all work alike
IMPORTED = "imported"  # a file does not say under what its work was done
HELP = {
    "with": "With suggestions",
    "without": "Without suggestions",
    MIXED: "Some with, some without",
    IMPORTED: "Imported: not known",
}
OF_A_SLICE = ("documents", "span_f1", "span_f1_interval", "overlap_f1", "token_kappa", "values")


def shared(layer: Layer) -> QuerySet[Task]:
    """The tasks that have something to compare."""
    return layer.tasks.filter(submitted__gte=2)


@jobs.job("Measuring agreement")
def measure(job: Job, progress: jobs.Progress) -> jobs.Result:
    from tagging.metrics.agreement import agreement_by_slice

    layer = jobs.layer_of(job)
    whole, parts = agreement_by_slice(_sliced(layer, progress))

    def rows(kind: str, titles: dict[Any, str]) -> list[dict[str, Any]]:
        return [
            {"slice": name, "title": title, **{key: parts[name][key] for key in OF_A_SLICE}}
            for value, title in titles.items()
            if (name := f"{kind}:{value}") in parts
        ]

    layer.refresh_from_db(fields=["version"])
    versions = {str(number): f"Version {number}" for number in range(layer.version + 1)}
    return whole | {
        "spans": sum(each["spans"] for each in whole["labels"].values()),  # once for each pair
        "batches": rows("batch", dict(layer.batches.values_list("id", "name"))),
        "versions": rows("version", versions | {MIXED: "Across versions", IMPORTED: "Imported"}),
        "suggestions": rows("suggestions", HELP),
        "time": {"with": _time(layer, suggested=True), "without": _time(layer, suggested=False)},
    }


def slices_of(task_ids: Collection[int]) -> dict[int, set[str]]:
    """The slices that each task is in: one of each kind."""
    rows = Annotation.objects.counted().filter(task_id__in=task_ids)
    seen: dict[int, set[tuple[int, object, str]]] = defaultdict(set)
    for pk, batch, version, suggested, imported in rows.values_list(
        "task_id", "task__batch_id", "version", "suggested", "imported"
    ):
        helped = "with" if suggested else IMPORTED if imported else "without"
        seen[pk].add((batch, IMPORTED if imported else version, helped))
    return defaultdict(set, {pk: _named(ways) for pk, ways in seen.items()})


def _named(ways: set[tuple[int, object, str]]) -> set[str]:
    batches, versions, helped = map(set, zip(*ways, strict=True))
    return {f"batch:{_one(batches)}", f"version:{_one(versions)}", f"suggestions:{_one(helped)}"}


def _one(values: set[object]) -> object:
    return IMPORTED if IMPORTED in values else MIXED if len(values) > 1 else values.pop()


def _sliced(layer: Layer, progress: jobs.Progress) -> Iterator[tuple[Record, set[str]]]:
    for chunk in records.chunks(layer, shared(layer), Part.TOKENS | Part.WORK, progress):
        slices = slices_of(chunk)
        yield from ((record, slices[pk]) for pk, record in chunk.items())


def _time(layer: Layer, *, suggested: bool) -> dict[str, Any]:
    """The median time on a document, whether or not anyone else annotated it."""
    timed = Annotation.objects.counted().filter(
        task__layer=layer, suggested=suggested, seconds__gt=0
    )
    timed = timed if suggested else timed.filter(imported=False)
    count = timed.count()
    seconds = timed.order_by("seconds").values_list("seconds", flat=True)
    middle = list(seconds[(count - 1) // 2 : count // 2 + 1]) if count else []
    return {"annotations": count, "median_seconds": fmean(middle) if middle else None}


ROUTINE = Routine(measure, rest=timedelta(seconds=2))
ROUTINES = [ROUTINE]
