"""What has been done to a task, and the steps that have been made in a layer."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from annotation.domain import actions
from annotation.models import Action, Decision, Layer, Task
from tagging.spans import Span

MOST_EVENTS = 200


class Event(msgspec.Struct):
    time: datetime
    by: str | None
    verb: str
    added: list[Span] = []
    removed: list[Span] = []
    reason: str = ""
    step: int | None = None  # of a decision, for undoing it
    undone: bool = False


class StepView(msgspec.Struct):
    id: int
    time: datetime
    by: str | None
    verb: str
    decisions: int
    standing: int  # those of them that have not been undone
    # Its first decision stands for the rest.
    task: int
    document: str
    phrase: str
    start: int
    end: int
    spans: list[Span]
    reason: str
    bulk: bool


def of_task(task: Task) -> list[Event]:
    """The latest first."""
    labels = task.layer.label_set
    events = []
    for decision in task.decisions.select_related("by", "action").order_by("-id")[:MOST_EVENTS]:
        answer = labels.unpack(decision.spans)
        events.append(
            Event(
                time=decision.created,
                by=decision.by.username if decision.by else None,
                verb=decision.action.verb if decision.action else "decision:imported",
                added=answer,
                removed=[span for span in labels.unpack(decision.weighed) if span not in answer],
                reason=decision.reason,
                step=decision.action_id,
                undone=decision.undone,
            )
        )
    others = task.actions.exclude(verb__startswith=actions.PRIVATE).filter(decisions=None)
    seen = set()
    for action in reversed(others.select_related("by").order_by("-id")[:MOST_EVENTS]):
        by = action.by.username if action.by else None
        # A first submission logs only what its last draft lacked, which would pass for all of it.
        data = action.data if (by, action.verb) in seen else {}
        seen.add((by, action.verb))
        added, removed = (labels.spans(data.get(key, ())) for key in ("added", "removed"))
        events.append(Event(action.time, by, action.verb, added, removed))
    return sorted(events, key=lambda event: event.time, reverse=True)[:MOST_EVENTS]


def step_ids(layer: Layer) -> "QuerySet[Decision, int]":
    """The layer's steps, the latest first."""
    # A join would walk the layer's whole log, of which decisions are a small part.
    here = Exists(Action.objects.filter(id=OuterRef("action_id"), layer=layer))
    made = Decision.objects.filter(here).order_by("-action_id")
    return made.values_list("action_id", flat=True).distinct()


def steps(layer: Layer, ids: Sequence[int]) -> list[StepView]:
    sizes = Decision.objects.filter(action_id__in=ids).values_list("action_id")
    rows = sizes.annotate(Count("id"), standing=Count("id", Q(undone=False)), first=Min("id"))
    counts = {first: (size, standing) for _, size, standing, first in rows}
    firsts = Decision.objects.filter(id__in=counts).select_related("action__by", "task__document")
    return [
        _step(layer, first, first.action, *counts[first.id])
        for first in firsts.order_by("-action_id")
        if first.action
    ]


def _step(layer: Layer, first: Decision, action: Action, size: int, standing: int) -> StepView:
    document = first.task.document
    return StepView(
        id=action.id,
        time=action.time,
        by=action.by.username if action.by else None,
        verb=action.verb,
        decisions=size,
        standing=standing,
        task=first.task_id,
        document=document.external_id,
        phrase=document.text[first.start : first.end],
        start=first.start,
        end=first.end,
        bulk=first.bulk,
        spans=layer.label_set.unpack(first.spans),
        reason=first.reason,
    )
