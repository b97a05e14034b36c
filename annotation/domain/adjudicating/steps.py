"""Steps: any number of decisions, on any number of tasks, that are made and undone as one.

A step is the action that its decisions share.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence, gold
from annotation.domain.adjudicating.evidence import Evidence
from annotation.domain.annotating import marks
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.models import Action, Conflict, Decision, Job, Layer, Task, User, bulk
from tagging.errors import InputError
from tagging.gold import Change, rule_all
from tagging.overlap_index import OverlapIndex
from tagging.spans import Ranged

TASKS_PER_WRITE = 100
CHANGES_PER_WRITE = 1000
MOST_LISTED = 100
LARGE = 500  # decisions
STALE = "The spans there have changed since they were shown."


class LeftOut(msgspec.Struct):
    task: int
    reason: str


class Step(msgspec.Struct):
    id: int
    made: int = 0
    left_out: int = 0
    examples: list[LeftOut] = []  # the first of those left out


class Undone(msgspec.Struct):
    undone: int = 0
    kept: int = 0  # because a later decision stands in their place


def make(
    *,
    layer: Layer,
    changes: Mapping[int, Sequence[Change]],
    by: User | None,
    reason: str = "",
    in_bulk: bool = False,
) -> Step:
    """Make each task's changes. `in_bulk` says that nobody looked at them one by one.

    A change that breaks the layer's rules, or whose old spans have gone, is left out and counted.
    """
    action = log("gold:changed", by=by, layer=layer)
    step = Step(action.id)
    extend(step, layer, action, changes, reason=reason, in_bulk=in_bulk)
    return step


def of_job(job: Job) -> Action | None:
    """The step that holds a job's changes to gold, even if the job was cut off halfway."""
    later = Action.objects.filter(layer=job.layer, task=None, id__gt=job.params.get("since", 0))
    return later.filter(data__job=job.id).order_by("id").first()


def for_job(job: Job, verb: str, **data: Any) -> tuple[Step, Action]:
    """A job that is run again goes on with the same step, so that one undo takes all of it back."""
    action = of_job(job) or log(verb, by=job.by, layer=job.layer, job=job.id, **data)
    return Step(action.id, made=action.decisions.filter(undone=False).count()), action


def extend(
    step: Step,
    layer: Layer,
    action: Action,
    changes: Mapping[int, Sequence[Change]],
    *,
    reason: str = "",
    in_bulk: bool = False,
    progress: jobs.Progress | None = None,
) -> None:
    """Make more changes in the step of an action, for a caller that cannot hold them all."""
    for ids in _chunks({pk: len(each) for pk, each in changes.items()}, progress):
        tasks = Task.objects.filter(layer=layer).select_related("document").in_bulk(ids)
        legal = {pk: _legal(layer, task, changes[pk], step) for pk, task in tasks.items()}
        checked_under = layer.version
        with transaction.atomic():
            known = evidence.locked(layer, legal)
            if layer.version != checked_under:
                legal = {pk: _legal(layer, tasks[pk], legal[pk], step) for pk in known}
            current = {pk: _current(layer, pk, known[pk], legal[pk], step) for pk in known}
            step.made += record(layer, action, known, current, reason=reason, in_bulk=in_bulk)
            log("step:advanced", by=action.by, layer=layer, step=action.id)  # wakes the routines


def record(
    layer: Layer,
    action: Action,
    known: Mapping[int, Evidence],
    changes: Mapping[int, Sequence[Change]],
    *,
    reason: str = "",
    in_bulk: bool = False,
) -> int:
    """Store changes that have been checked, on tasks that the caller has locked."""
    rows = []
    parts = {pk: task.around(_places(changes[pk])) for pk, task in known.items()}
    for pk, task in parts.items():
        rulings = rule_all(changes[pk], task.outcome(), overlap=layer.overlap)
        for change, ruling in zip(changes[pk], rulings, strict=True):
            ruling = msgspec.structs.replace(ruling, reason=reason, bulk=in_bulk)
            conflict_id = change.within.id if isinstance(change.within, Conflict) else None
            links = {"conflict_id": conflict_id, "action_id": action.id, "by_id": action.by_id}
            rows.append(evidence.decision_row(layer, pk, ruling) | links)
            task.add(ruling)
    bulk.insert(Decision, rows)
    if layer.token_tags:  # as when an annotator takes a task, its tokens now stay as they are
        tagged = [pk for pk in known if changes[pk]]
        unpinned = Task.objects.filter(id__in=tagged, tokenization=None)
        unpinned.update(tokenization=layer.project.tokenization_id)
    gold.store(layer, parts)
    return len(rows)


def undo(*, step: Action, by: User | None, progress: jobs.Progress | None = None) -> Undone:
    """Take a step's decisions back, but for those that a later decision has built on."""
    layer, result = step.layer, Undone()
    assert layer is not None
    sizes: dict[int, int] = defaultdict(int)
    for pk in step.decisions.filter(undone=False).values_list("task_id", flat=True):
        sizes[pk] += 1
    for ids in _chunks(sizes, progress):
        with transaction.atomic():
            evidence.lock(ids)
            free, kept = _free_to_undo(step, ids)
            undone = {row.id: {"undone": True} for rows in free.values() for row in rows}
            bulk.update(Decision, undone)
            if free:
                gold.refresh(layer, free, changed=free)
                log("step:undone", by=by, layer=layer, task_id=step.task_id, step=step.id)
        result.undone += len(undone)
        result.kept += kept
    if result.kept and not result.undone:
        raise Clash("A later decision stands in the same place. Undo that one first.")
    return result


def is_large(step: Action) -> bool:
    """Whether undoing it is work for a job."""
    return step.decisions.filter(undone=False)[LARGE:].exists()


def undo_job(*, step: Action, by: User) -> Job:
    return undo_in_background.new(layer=step.layer, by=by, params={"step": step.id})


@jobs.job("Undoing")
def undo_in_background(job: Job, progress: jobs.Progress) -> Undone:
    """`params` names the `step`."""
    step = Action.objects.get(id=job.params["step"], layer=job.layer)
    return undo(step=step, by=job.by, progress=progress)


def _places(changes: Iterable[Change]) -> list[Ranged]:
    return [place for each in changes for place in (*each.old, *each.new, each.within) if place]


def _chunks(sizes: Mapping[int, int], progress: jobs.Progress | None) -> Iterator[list[int]]:
    """Task ids, so few at a time that no other writer has to wait long."""
    chunk: list[int] = []
    load = 0
    for done, pk in enumerate(sorted(sizes), 1):
        chunk.append(pk)
        load += sizes[pk]
        if len(chunk) == TASKS_PER_WRITE or load >= CHANGES_PER_WRITE or done == len(sizes):
            yield chunk
            chunk, load = [], 0
            if progress:
                progress(done / len(sizes))


def _legal(layer: Layer, task: Task, changes: Iterable[Change], step: Step) -> list[Change]:
    task.layer = layer
    legal, tokens = [], marks.tokens_for(task)
    for change in changes:
        try:
            new = marks.checked(task, list(change.new), before=change.old, tokens=tokens)
            legal.append(Change(change.old, new, change.within))
        except InputError as error:
            _leave_out(step, task.id, str(error))
    return legal


def _current(
    layer: Layer, task_id: int, task: Evidence, changes: Sequence[Change], step: Step
) -> list[Change]:
    outcome = task.outcome()
    disputes = {(each.start, each.end): each.spans for each in outcome.disputes}
    staying = outcome.gold.keys() - {span for change in changes for span in change.old}
    beside = OverlapIndex(() if layer.overlap else staying)
    current = []
    for change in changes:
        old = set(change.old)
        if change.within:
            holds = disputes.get((change.within.start, change.within.end)) == old
        else:
            holds = old <= outcome.gold.keys() and not any(map(beside.at, change.new))
        try:
            if not holds:
                raise Clash(STALE)
            task.check_neighbours(layer, change)
            current.append(change)
        except InputError as error:
            _leave_out(step, task_id, str(error))
    return current


def _leave_out(step: Step, task_id: int, reason: str) -> None:
    step.left_out += 1
    if len(step.examples) < MOST_LISTED:
        step.examples.append(LeftOut(task_id, reason))


def _free_to_undo(step: Action, task_ids: Sequence[int]) -> tuple[dict[int, list[Any]], int]:
    """By task, the step's decisions that no later one overlaps; and how many others there are.

    Taking back one that lies under another could bring back gold that overlaps the later answer.
    """
    by_task = defaultdict(list)
    standing = Decision.objects.filter(task_id__in=task_ids, undone=False).order_by("-id")
    for row in standing.values_list("id", "task_id", "action_id", "start", "end", named=True):
        by_task[row.task_id].append(row)
    free: set[int] = set()
    kept = 0
    for rows in by_task.values():
        index = OverlapIndex(rows)
        for row in rows:
            if row.action_id != step.id:
                continue
            near = index.at(row)
            if any(other.id > row.id and other.id not in free for other in near):
                kept += 1
            else:
                free.add(row.id)
    found = {pk: [row for row in rows if row.id in free] for pk, rows in by_task.items()}
    return {pk: rows for pk, rows in found.items() if rows}, kept
