"""Dealing conflicts to adjudicators. Each holds a hand of the next few, which nobody else gets."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Literal

import msgspec
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.domain.adjudicating import cards, conflicts, proposals
from annotation.domain.adjudicating.cards import Card, Hand, LastStep, Question
from annotation.models import Annotation, Conflict, Decision, Layer, User
from tagging.errors import InputError

LEASE = timedelta(minutes=5)  # an open page renews it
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
    keep: Annotated[list[Id], msgspec.Meta(max_length=50)] = []  # the cards to begin the hand with
    size: Annotated[int, msgspec.Meta(ge=0, le=50)] = 12  # 0, with nothing kept, gives all back


def waiting(layer: Layer, asked: ConflictFilter) -> QuerySet[Conflict]:
    """The open conflicts that pass a filter, in its order."""
    rows = layer.conflicts.filter(open=True).order_by(*ORDERS[asked.order])
    if asked.kind:
        rows = rows.filter(kind=asked.kind)
    if asked.label:
        if asked.label not in layer.label_set.by_name:
            raise InputError(f"This layer has no label “{asked.label}”.")
        rows = rows.filter(labels__contains=f" {layer.label_set.id_of(asked.label)} ")
    if asked.annotator:
        theirs = Annotation.objects.filter(
            task=OuterRef("task_id"),
            annotator__username=asked.annotator,
            state=Annotation.State.SUBMITTED,
            hidden_check=False,
        )
        rows = rows.filter(Exists(theirs))
    if asked.phrase:
        rows = rows.filter(phrase__icontains=asked.phrase.strip())
    return rows.filter(task_id=asked.task) if asked.task else rows


def free_for(user: User | None) -> Q:
    """Conflicts that nobody else holds."""
    return Q(leased_by=None) | Q(leased_by=user) | Q(leased_until__lt=timezone.now())


def deal(*, layer: Layer, user: User, wish: Wish) -> Hand:
    """The person's new hand, in place of their old one. Those left for later come last."""
    rows = _lease(layer, user, wish)
    outlook = proposals.outlook(layer)
    return Hand(
        cards=cards_of(layer, rows),
        open=layer.conflicts.filter(open=True).count(),
        settled=layer.conflicts.filter(open=False).count(),
        matching=None if rows or not wish.size else waiting(layer, wish).count(),
        checked=outlook.checked,
        expected_wrong=outlook.expected_wrong,
        last=_last_step(layer, user),
    )


def postpone(conflict: Conflict) -> None:
    Conflict.objects.filter(id=conflict.id).update(postponed=timezone.now(), leased_by=None)


def alike(conflict: Conflict, user: User) -> QuerySet[Conflict]:
    """The other open conflicts with this phrase and these readings, which the person may settle."""
    same = Conflict.objects.filter(layer_id=conflict.layer_id, signature=conflict.signature)
    return same.filter(free_for(user), open=True).exclude(id=conflict.id)


def cards_of(layer: Layer, rows: Sequence[Conflict]) -> list[Card]:
    same = layer.conflicts.filter(open=True, signature__in={row.signature for row in rows})
    counts = dict(same.values_list("signature").annotate(size=Count("*")))
    labels = layer.label_set
    questions = [
        Question(
            *(row.id, row.task_id, row.start, row.end, row.kind),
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


def _lease(layer: Layer, user: User, wish: Wish) -> list[Conflict]:
    """A filter may have far to look, so the search holds no lock. The claim is conditional."""
    rest = waiting(layer, wish).filter(free_for(user)).exclude(id__in=wish.keep)
    while True:
        ids = list(dict.fromkeys(wish.keep))
        for part in (
            rest.filter(postponed=None),
            rest.exclude(postponed=None).order_by("postponed"),
        ):
            if len(ids) < wish.size:
                ids += part.values_list("id", flat=True)[: wish.size - len(ids)]
        held = _claim(layer, user, ids)
        if held or set(ids) <= set(wish.keep):
            return [held[pk] for pk in ids if pk in held]
        rest = rest.exclude(id__in=ids)  # someone who asked at the same instant got them all


@transaction.atomic
def _claim(layer: Layer, user: User, ids: Sequence[int]) -> dict[int, Conflict]:
    # Never waiting for a row keeps this out of any deadlock with a decision. The layer is compared
    # here, because in the query it would make SQLite walk the layer's index.
    rows = Conflict.objects.select_for_update(skip_locked=True, no_key=True)
    old = rows.filter(leased_by=user).exclude(id__in=ids).values_list("id", "layer_id")
    dropped = [pk for pk, layer_id in old if layer_id == layer.id]
    Conflict.objects.filter(id__in=dropped).update(leased_by=None)
    claimed = list(rows.filter(free_for(user), id__in=ids).values_list("id", "layer_id"))
    mine = [pk for pk, layer_id in claimed if layer_id == layer.id]
    Conflict.objects.filter(id__in=mine).update(leased_by=user, leased_until=timezone.now() + LEASE)
    held = Conflict.objects.filter(id__in=ids, leased_by=user)
    return {row.id: row for row in held if row.open and row.layer_id == layer.id}


def _last_step(layer: Layer, user: User) -> LastStep | None:
    own = Decision.objects.filter(by=user, undone=False, bulk=False).select_related("conflict")
    last = own.order_by("-id").first()
    if not (last and last.action_id and last.conflict and last.conflict.layer_id == layer.id):
        return None
    spans = layer.label_set.unpack(last.spans)
    return LastStep(last.action_id, last.conflict.id, last.conflict.phrase, spans)
