"""Finished work that says nothing about a label, because it was done without it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import (
    Case,
    Count,
    Exists,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Concat

from annotation.domain.actions import log
from annotation.domain.setup import layers
from annotation.models import Annotation, Label, Layer, Task, User
from annotation.models.lookups import Joined


class Silence(NamedTuple):
    """Labels that the same finished documents say nothing about."""

    labels: list[Label]
    documents: int
    rechecking: int  # of them, in someone's queue already


def silent_on(label: Label) -> QuerySet[Task]:
    """The finished tasks that say nothing about a label: `Record.unasked`, as a query."""
    listed = Concat(Value(" "), "unasked", Value(" "), output_field=TextField())
    asked = Annotation.objects.counted().filter(task=OuterRef("id")).alias(listed=listed)
    asked = asked.exclude(_lacks(label, "version", imported=Q(imported=True)))
    finished = label.layer.tasks.finished().alias(listed=listed)
    found: QuerySet[Task] = finished.filter(
        _lacks(label, "base_version", imported=~Q(imported="")), ~Q(imported="") | ~Exists(asked)
    )
    return found


def of_layer(layer: Layer) -> list[Silence]:
    labels = layer.label_set
    silent_in = defaultdict(list)
    for past in _pasts(layer):
        base_version, imported, listed, work, *_ = past
        names = set(labels.unasked(base_version, imported=imported, listed=listed))
        for each in set(work.split(",")) if work else ():
            version, from_file, listed = each.split(":")
            theirs = labels.unasked(int(version), imported=from_file == "1", listed=listed)
            names.intersection_update(theirs)
        for name in names:
            silent_in[name].append(past)
    alike = defaultdict(list)
    for label in labels.active:
        if label.name in silent_in:
            alike[tuple(silent_in[label.name])].append(label)
    return [
        Silence(group, sum(n for *_, n in found), sum(n for *_, queued, n in found if queued))
        for found, group in alike.items()
    ]


@transaction.atomic
def declare_absent(*, labels: Sequence[Label], by: User | None = None) -> None:
    """Say that some labels of a layer do not occur in the work that was done without them."""
    layer = labels[0].layer
    layers.lock(layer)
    ids = {str(pk) for label in labels for pk in layer.label_set.ids_of(label)}
    for rows in (layer.tasks.all(), Annotation.objects.filter(task__layer=layer)):
        for listed in list(rows.exclude(unasked="").values_list("unasked", flat=True).distinct()):
            if ids.intersection(listed.split()):
                left = " ".join(pk for pk in listed.split() if pk not in ids)
                rows.filter(unasked=listed).update(unasked=left)
    for label in labels:
        label.refresh_from_db(fields=["retired", "gaps"])
        label.since, label.gaps = 0, label.gaps[-1:] if label.retired else []
    Label.objects.bulk_update(labels, ["since", "gaps"])
    layer.forget_labels()
    log("label:declared-absent", by=by, layer=layer, labels=[label.id for label in labels])


def _pasts(layer: Layer) -> QuerySet[Task, Any]:
    """The finished tasks that may be silent, counted by all that `Record.unasked` follows from."""
    active = layer.label_set.active
    complete_from = max((max([e.since, *(end for _, end in e.gaps)]) for e in active), default=0)
    finished = layer.tasks.finished()
    terms = ("version", Value(":"), Cast("imported", IntegerField()), Value(":"), "unasked")
    work = Annotation.objects.counted().filter(task=OuterRef("id"))
    work = work.values_list(Joined(Concat(*terms, output_field=TextField())))
    return (
        finished.exclude(base_version__gte=complete_from, unasked="")
        .annotate(
            from_file=~Q(imported=""),
            work=Case(When(imported="", then=Subquery(work))),
            queued=Exists(Annotation.objects.filter(task=OuterRef("id"), recheck__gt=0)),
        )
        .values_list("base_version", "from_file", "unasked", "work", "queued")
        .annotate(count=Count("*"))
    )


def _lacks(label: Label, version: str, *, imported: Q) -> Q:
    """`LabelSet.unasked` as a condition, on rows that have the alias `listed`."""
    missing = Q(**{f"{version}__lt": label.since})
    for start, end in label.gaps:
        missing |= Q(**{version: 0}) | Q(**{f"{version}__range": (start, end - 1)})
    if label.imported:
        missing &= ~imported
    for pk in label.layer.label_set.ids_of(label):
        missing |= Q(listed__contains=f" {pk} ")
    return missing
