"""How far a layer has come, who has done what, and how long the rest will take."""

import math
from collections import Counter
from datetime import date, datetime, timedelta
from typing import Any

import msgspec
from django.db.models import Count, DateField, F, Func, QuerySet, Sum
from django.utils import timezone

from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.models import Annotation, Conflict, Decision, GoldSpan, Job, Layer, Task, prepared

DAYS_KEPT = 28
DAYS_OF_PACE = 7


class Counts(msgspec.Struct):
    """Documents by the state of their task, and open conflicts."""

    documents: int
    open: int
    disputed: int
    review: int
    done: int
    conflicts: int


class Day(msgspec.Struct):
    day: date  # in UTC
    annotations: int
    decisions: int


class Contribution(msgspec.Struct):
    name: str
    annotations: int = 0
    decisions: int = 0
    hours: float = 0  # spent annotating


class Activity(msgspec.Struct):
    """What takes too long to count while someone waits. Decisions made in bulk are left out."""

    counted: datetime
    days: list[Day]  # the recent ones on which work was done
    people: list[Contribution]
    annotations: int
    annotations_left: int
    labels: dict[str, int]  # gold spans
    unknowns: int
    flagged: int
    splits: dict[str, int]  # finished documents; "" is those with none


class TimeLeft(msgspec.Struct):
    """At the pace of the last week. `days` is None if nothing was done in it."""

    left: int
    a_day: float
    days: int | None


def counts(layer: Layer) -> Counts:
    states = Counter(dict(_states(layer)))
    conflicts = dict(_open_conflicts(layer)).get(layer.id, 0)
    by_state = {state: states[state] for state in Task.State.values}
    return Counts(states.total(), **by_state, conflicts=conflicts)


@prepared.select
def _states(layer: Layer) -> QuerySet[Task, Any]:
    return _grouped(Task.objects.filter(layer=layer), "state")


@prepared.select
def _open_conflicts(layer: Layer) -> QuerySet[Conflict, Any]:
    return _grouped(Conflict.objects.filter(layer=layer, open=True), "layer")


def activity(layer: Layer) -> Activity | None:
    """As a worker last counted it. A large layer has none until one has."""
    job = ROUTINE.latest(layer)
    if job and job.result:
        return msgspec.convert(job.result, Activity)
    return None if layer.tasks.all()[jobs.FEW :].exists() else _count(layer)


def time_left(counted: Activity, conflicts: int) -> dict[str, TimeLeft]:
    today = timezone.now().date()
    estimates = {}
    for work, left in (("annotations", counted.annotations_left), ("decisions", conflicts)):
        by_age = {(today - day.day).days: n for day in counted.days if (n := getattr(day, work))}
        # Work that began three days ago has a pace over three days, not over seven.
        days = min(DAYS_OF_PACE, max(by_age, default=0) + 1)
        a_day = sum(n for age, n in by_age.items() if age < days) / days
        estimates[work] = TimeLeft(left, a_day, math.ceil(left / a_day) if a_day else None)
    return estimates


@jobs.job("Counting progress")
def count_activity(job: Job, progress: jobs.Progress) -> Activity:
    return _count(jobs.layer_of(job))


def _count(layer: Layer) -> Activity:
    now = timezone.now()
    work = Annotation.objects.counted().filter(task__layer=layer)
    decided = Decision.objects.filter(task__layer=layer, undone=False, bulk=False)
    gold = GoldSpan.objects.filter(task__layer=layer)
    since = now - timedelta(DAYS_KEPT)
    submitted = _by_day(work, "submitted_at", since)
    # A decision that came from a file has no action, and no time of its own.
    settled = _by_day(decided.exclude(action=None), "created", since)
    labels: Counter[str] = Counter()
    for name, count in _tally(gold.filter(unknown=False), "label__name").items():
        labels[layer.label_set.by_name[name].name] += count  # a merged label counts as its heir
    waiting = layer.tasks.filter(state=Task.State.OPEN)
    return Activity(
        counted=now,
        days=[Day(day, submitted[day], settled[day]) for day in sorted(submitted | settled)],
        people=_people(work, decided),
        annotations=work.count(),
        annotations_left=waiting.aggregate(n=Sum(F("wanted") - F("submitted"), default=0))["n"],
        labels=dict(labels.most_common()),
        unknowns=gold.filter(unknown=True).count(),
        flagged=layer.tasks.filter(flagged=True).count(),
        splits=dict(_tally(layer.tasks.finished(), "document__split")),
    )


def _people(work: QuerySet[Annotation], decided: QuerySet[Decision]) -> list[Contribution]:
    people: dict[str, Contribution] = {}
    marked = work.values_list("annotator__username").annotate(Count("id"), Sum("seconds"))
    for name, count, seconds in marked:
        people[name] = Contribution(name, count, hours=seconds / 3600)
    for name, count in _tally(decided.exclude(by=None), "by__username").items():
        people.setdefault(name, Contribution(name)).decisions = count
    return sorted(people.values(), key=lambda each: (-each.annotations, -each.decisions, each.name))


def _by_day(rows: QuerySet[Any], column: str, since: datetime) -> Counter[date]:
    # Django's TruncDate would have SQLite call Python for every row.
    day = Func(column, function="date", output_field=DateField())
    return _tally(rows.filter(**{f"{column}__gte": since}).annotate(day=day), "day")


def _tally(rows: QuerySet[Any], column: str) -> Counter[Any]:
    return Counter(dict(_grouped(rows, column)))


def _grouped(rows: QuerySet[Any], column: str) -> QuerySet[Any, Any]:
    grouped: QuerySet[Any, Any] = rows.values_list(column).annotate(count=Count("*"))
    return grouped


ROUTINE = Routine(count_activity, rest=timedelta(seconds=2), patience=20)
ROUTINES = [ROUTINE]
