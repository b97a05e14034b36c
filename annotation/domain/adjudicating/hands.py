"""Dealing conflicts to adjudicators. Each holds a hand of the next few, which nobody else gets."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.domain.adjudicating import cards, conflicts, leases, proposals
from annotation.domain.adjudicating.cards import Card, Hand, LastStep, Question
from annotation.models import Annotation, Conflict, Decision, Layer, User
from annotation.models.snapshot import snapshot

ORDERS = {"document": ("task_id", "start"), "uncertain": ("priority", "id")}
MOST_ALIKE = 200  # that are shown, and settled, at once

Id = Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)]


class ConflictFilter(msgspec.Struct, kw_only=True):
    layer: str | None = None
    order: Literal["document", "uncertain"] = "document"
    kind: Literal["boundary", "label", "missed", "unsure", "value"] | None = None
    label: str | None = None
    annotator: str | None = None  # who took part
    phrase: str | None = None  # a part of the disputed text
    task: Id | None = None


class Wish(ConflictFilter):
    """What a page asks to be dealt."""

    keep: Annotated[list[Id], msgspec.Meta(max_length=50)] = []  # the cards to begin the hand with
    size: Annotated[int, msgspec.Meta(ge=0, le=50)] = 12  # 0, with nothing kept, gives all back


def waiting(layer: Layer, asked: ConflictFilter) -> QuerySet[Conflict]:
    """The open conflicts that pass a filter, in its order."""
    rows = layer.conflicts.filter(open=True).order_by(*ORDERS[asked.order])
    if asked.kind:
        rows = rows.filter(kind=asked.kind)
    if asked.label:
        rows = rows.filter(labels__contains=f" {layer.label_named(asked.label).id} ")
    if asked.annotator:
        theirs = Annotation.objects.counted().filter(
            task=OuterRef("task_id"), annotator__username=asked.annotator
        )
        rows = rows.filter(Exists(theirs))
    if asked.phrase:
        rows = rows.filter(phrase__icontains=asked.phrase.strip())
    return rows.filter(task_id=asked.task) if asked.task else rows


def deal(*, layer: Layer, user: User, wish: Wish) -> Hand:
    """The person's new hand, in place of their old one. Those left for later come last."""
    rows = leases.take(waiting(layer, wish), layer, user, keep=wish.keep, size=wish.size)
    outlook = proposals.outlook(layer)
    with snapshot():  # or one that is settled between the two counts would be in both
        counts = [layer.conflicts.filter(open=is_open).count() for is_open in (True, False)]
    return Hand(
        cards=cards_of(layer, rows),
        open=counts[0],
        settled=counts[1],
        matching=None if rows or not wish.size else waiting(layer, wish).count(),
        checked=outlook.checked,
        expected_wrong=outlook.expected_wrong,
        last=_last_step(layer, user),
    )


def alike(conflict: Conflict, user: User) -> QuerySet[Conflict]:
    """The other open conflicts with this phrase and these readings, which the person may settle."""
    same = Conflict.objects.filter(layer_id=conflict.layer_id, signature=conflict.signature)
    return same.filter(leases.free_for(user), open=True).exclude(id=conflict.id)


def cards_of(layer: Layer, rows: Sequence[Conflict]) -> list[Card]:
    same = layer.conflicts.filter(open=True, signature__in={row.signature for row in rows})
    counts = dict(same.values_list("signature").annotate(size=Count("*")))
    labels = layer.label_set
    questions = [
        Question(
            id=row.id,
            task_id=row.task_id,
            start=row.start,
            end=row.end,
            kind=row.kind,
            readings=conflicts.readings_of(row, labels),
            proposal=labels.unpack(row.proposal),
            confidence=row.confidence,
            signature=row.signature,
            url=f"conflicts/{row.id}/decision",
            later=f"conflicts/{row.id}/later",
            alike=counts.get(row.signature, 1) - 1,
        )
        for row in rows
    ]
    return cards.of(layer, questions)


def _last_step(layer: Layer, user: User) -> LastStep | None:
    own = Decision.objects.filter(by=user, undone=False, bulk=False).select_related("conflict")
    last = own.order_by("-id").first()
    if not (last and last.action_id and last.conflict and last.conflict.layer_id == layer.id):
        return None
    spans = layer.label_set.unpack(last.spans)
    return LastStep(last.action_id, last.conflict.id, last.conflict.phrase, spans)
