"""Leases on conflicts and suspected errors, so that two adjudicators never get the same one."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Conflict, Layer, Suspicion, User

LEASE = timedelta(minutes=5)  # an open page renews it

Row = TypeVar("Row", Conflict, Suspicion)


def free_for(user: User | None) -> Q:
    """Those that nobody else holds."""
    return Q(leased_by=None) | Q(leased_by=user) | Q(leased_until__lt=timezone.now())


def postpone(row: Row) -> None:
    type(row).objects.filter(id=row.id).update(postponed=timezone.now(), leased_by=None)


def take(
    waiting: QuerySet[Row], layer: Layer, user: User, *, keep: Sequence[int], size: int
) -> list[Row]:
    """Those to `keep` and the first that wait, in place of all that the person held in the layer.

    Those left for later come last. A filter may have far to look, so the search holds no lock, and
    the claim is conditional.
    """
    rest = waiting.filter(free_for(user)).exclude(id__in=keep)
    while True:
        ids = list(dict.fromkeys(keep))
        for part in (
            rest.filter(postponed=None),
            rest.exclude(postponed=None).order_by("postponed"),
        ):
            if len(ids) < size:
                ids += part.values_list("id", flat=True)[: size - len(ids)]
        held = _claim(waiting.model.objects.all(), layer, user, ids)
        if held or set(ids) <= set(keep):
            return [held[pk] for pk in ids if pk in held]
        rest = rest.exclude(id__in=ids)  # someone who asked at the same instant got them all


def _claim(table: QuerySet[Row], layer: Layer, user: User, ids: Sequence[int]) -> dict[int, Row]:
    # Never waiting for a row keeps this out of any deadlock with a decision. The layer is compared
    # here, because in the query it would make SQLite walk the layer's index.
    rows = table.select_for_update(skip_locked=True, no_key=True)
    with transaction.atomic():
        old = rows.filter(leased_by=user).exclude(id__in=ids).values_list("id", "layer_id")
        dropped = [pk for pk, layer_id in old if layer_id == layer.id]
        table.filter(id__in=dropped).update(leased_by=None)
        claimed = list(rows.filter(free_for(user), id__in=ids).values_list("id", "layer_id"))
        mine = [pk for pk, layer_id in claimed if layer_id == layer.id]
        table.filter(id__in=mine).update(leased_by=user, leased_until=timezone.now() + LEASE)
        held = table.filter(id__in=ids, leased_by=user)
        return {row.id: row for row in held if row.open and row.layer_id == layer.id}
