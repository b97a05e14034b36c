"""Batches: who annotates which tasks, how many of them, and how soon."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import Annotated, Any

import msgspec
from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from msgspec import UNSET, Meta, UnsetType

from annotation.domain.actions import log
from annotation.domain.annotating import ordering, queue, tasks
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.domain.setup import layers
from annotation.domain.walking import chosen_ids, in_chunks
from annotation.models import Annotation, Batch, Job, Layer, Task, User
from tagging import limits
from tagging.errors import InputError

Fraction = Annotated[float, Meta(ge=0, le=1)]

# The columns of a task that follow from each of a batch's settings.
FOLLOWING = {
    "annotators": ("wanted", "places"),
    "doubled_share": ("wanted", "places"),
    "review_share": ("review",),
    "order": ("position",),
}
MANY = 100_000  # tasks, past which their counts are kept for a while
LARGEST_SAMPLE = 1_000_000
EVERY_COLUMN = ("wanted", "places", "review", "position")


class BatchFields(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What is left out stays as it is. No `people` means everybody."""

    name: str | UnsetType = UNSET
    people: list[str] | UnsetType = UNSET
    priority: Annotated[int, Meta(ge=-1000, le=1000)] | UnsetType = UNSET
    paused: bool | UnsetType = UNSET
    annotators: Annotated[int, Meta(ge=1, le=limits.ANNOTATORS_WANTED)] | UnsetType = UNSET
    doubled_share: Fraction | UnsetType = UNSET
    review_share: Fraction | UnsetType = UNSET
    suggestions: bool | UnsetType = UNSET
    order: str | UnsetType = UNSET


def create(
    *, layer: Layer, fields: BatchFields, take: int = 0, by: User | None = None
) -> tuple[Batch, Job | None]:
    """A new batch, with a random sample of `take` of the main batch's untouched tasks."""
    batch = Batch(layer=layer)
    with jobs.change_and_jobs() as then:
        _save(batch, msgspec.to_builtins(fields))
        log("batch:created", by=by, layer=layer, batch=batch.id, name=batch.name)
        return batch, then(_filling(batch, take, by)) if take else None


def change(*, batch: Batch, fields: BatchFields, by: User | None = None) -> Job | None:
    """Change a batch, and with it the tasks that wait for annotators. Others never reopen."""
    with jobs.change_and_jobs() as then:
        updating = _change(batch, fields, by)
        return updating and then(updating)


def pilot(
    *, layer: Layer, people: Sequence[str], size: int, then_doubled: float, by: User | None = None
) -> tuple[Batch, Job]:
    """Put everyone on the same sample first, unaided, and then double a share of the rest."""
    main = layers.main_batch(layer)
    if len(set(people)) < 2:
        raise InputError("A pilot compares people, so it needs at least two.")
    if not untouched(main).exists():
        raise InputError("No untouched document is left for a pilot. Import some first.")
    priorities = dict(layer.batches.values_list("name", "priority"))
    names = chain(["Pilot"], (f"Pilot {number}" for number in count(2)))
    fields = BatchFields(
        name=next(name for name in names if name not in priorities),
        people=list(people),
        annotators=len(set(people)),
        priority=max(priorities.values()) + 1,
        suggestions=False,
    )
    with jobs.change_and_jobs() as then:
        batch, _ = create(layer=layer, fields=fields, by=by)
        filling = then(_filling(batch, size, by))
        if updating := _change(main, BatchFields(annotators=1, doubled_share=then_doubled), by):
            then(updating)
    return batch, filling


def move(
    *,
    chosen: QuerySet[Task],
    batch: Batch,
    by: User | None = None,
    progress: jobs.Progress | None = None,
) -> int:
    """Move tasks to a batch, and give how many. Only those that wait for annotators change."""
    moving = chosen.filter(layer=batch.layer).exclude(batch=batch)
    done = 0
    for ids in chosen_ids(moving, progress):
        with transaction.atomic():
            tasks.conform(batch, Task.objects.filter(id__in=ids), EVERY_COLUMN)
            Task.objects.filter(id__in=ids).update(batch=batch)
        ordering.gather_groups(batch.layer, Task.objects.filter(id__in=ids), None)
        done += len(ids)
    log("tasks:moved", by=by, layer=batch.layer, batch=batch.id, count=done)
    return done


def dissolve(*, batch: Batch, by: User | None = None) -> Job:
    """Give a batch's tasks to the main batch, and delete it."""
    if batch == layers.main_batch(batch.layer):
        raise InputError(f"“{batch.name}” takes new documents, so it stays. You can pause it.")
    return jobs.carry_out(empty_batch.new(layer=batch.layer, by=by, params={"batch": batch.id}))


def tasks_of(batch: Batch, *states: str) -> QuerySet[Task]:
    """Naming the layer and the states lets the database use its index."""
    return batch.tasks.filter(layer_id=batch.layer_id, state__in=states or Task.State.values)


def counts(layer: Layer) -> dict[int, dict[str, int]]:
    """How many tasks each batch has in each state. A very large count may be a minute old."""
    ended = layer.jobs.filter(routine=False, finished__isnull=False).count()
    key = f"states:{layer.id}:{ended}"  # a job that ends may have moved many
    rows = cache.get(key)
    if rows is None:
        rows = list(layer.tasks.values_list("state", "batch").annotate(n=Count("*")))
        if sum(row[-1] for row in rows) > MANY:
            cache.set(key, rows, queue.COUNT_SECONDS)
    found: dict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(Task.State.values, 0))
    for state, batch, number in rows:
        found[batch][state] = number
    return found


def untouched(batch: Batch) -> QuerySet[Task]:
    begun = Exists(Annotation.objects.filter(task=OuterRef("id")))
    return tasks_of(batch, Task.State.OPEN).filter(~begun)


@jobs.job("Updating the batch's tasks")
def update_tasks(job: Job, progress: jobs.Progress) -> jobs.Result:
    batch = Batch.objects.get(id=job.params["batch"])
    waiting = tasks_of(batch, Task.State.OPEN)
    done = 0
    for ids in chosen_ids(waiting, progress):
        batch.refresh_from_db()  # so that this job never undoes a later change
        tasks.conform(batch, batch.tasks.filter(id__in=ids), job.params["columns"])
        done += len(ids)
    if "position" in job.params["columns"]:
        ordering.gather_groups(batch.layer, waiting, progress)
    log("tasks:updated", by=job.by, layer=batch.layer, batch=batch.id, count=done)
    return {"documents": done}


@jobs.job("Filling the batch")
def fill_batch(job: Job, progress: jobs.Progress) -> jobs.Result:
    batch = Batch.objects.get(id=job.params["batch"])
    lacking = max(0, job.params["size"] - tasks_of(batch).count())
    source = untouched(layers.main_batch(batch.layer))
    sample = list(source.order_by("?").values_list("id", flat=True)[:lacking])
    done = 0
    for ids in in_chunks(sample, 5000):
        done += move(chosen=Task.objects.filter(id__in=ids), batch=batch, by=job.by)
        progress(done / len(sample))
    return {"documents": len(sample)}


@jobs.job("Dissolving the batch")
def empty_batch(job: Job, progress: jobs.Progress) -> jobs.Result:
    moved = 0
    if batch := Batch.objects.filter(id=job.params["batch"]).first():
        main = layers.main_batch(batch.layer)
        moved = move(chosen=tasks_of(batch), batch=main, by=job.by, progress=progress)
        with transaction.atomic():
            log("batch:dissolved", by=job.by, layer=batch.layer, name=batch.name)
            batch.delete()
    return {"documents": moved}


def _filling(batch: Batch, size: int, by: User | None) -> Job:
    return fill_batch.new(layer=batch.layer, by=by, params={"batch": batch.id, "size": size})


def _change(batch: Batch, fields: BatchFields, by: User | None) -> Job | None:
    """Save the change, and give the new job that its tasks need, if they need one."""
    given = msgspec.to_builtins(fields)
    changed = [name for name in FOLLOWING if name in given and given[name] != getattr(batch, name)]
    _save(batch, dict(given))
    log("batch:changed", by=by, layer=batch.layer, batch=batch.id, **given)
    columns = {column for name in changed for column in FOLLOWING[name]}
    # What an update that was cancelled or has failed left undone is done now.
    last = batch.layer.jobs.filter(kind=update_tasks.name, params__batch=batch.id).last()
    if last and last.state in Job.ENDED_SHORT:
        columns.update(last.params["columns"])
    params = {"batch": batch.id, "columns": sorted(columns)}
    return update_tasks.new(layer=batch.layer, by=by, params=params) if columns else None


def _save(batch: Batch, given: dict[str, Any]) -> None:
    names = given.pop("people", None)
    for name, value in given.items():
        setattr(batch, name, value)
    check_name("batch", batch.name, longest=100)
    if batch.order not in Batch.Order.values:
        raise InputError(f"“{batch.order}” is no order. Use {' or '.join(Batch.Order.values)}.")
    try:
        batch.save(update_fields=list(given) if batch.pk else None)
    except IntegrityError:
        raise Clash(f"There is already a batch “{batch.name}”.") from None
    if names is not None:
        batch.people.set(_people(batch, names))
    size, most = batch.people.count(), batch.annotators + bool(batch.doubled_share)
    if 0 < size < most:
        raise InputError(
            f"Some documents would need {most} annotators, and the batch has only {size}. "
            "Choose more people, or ask for fewer."
        )


def _people(batch: Batch, names: Sequence[str]) -> list[User]:
    allowed = Q(memberships__project=batch.layer.project_id) | Q(is_admin=True)
    found = User.objects.filter(allowed | Q(id__in=batch.people.all()), username__in=names)
    by_name = {user.username: user for user in found}
    for name in names:
        if name not in by_name:
            raise InputError(f"“{name}” is not in this project. Add them under People first.")
    return list(by_name.values())
