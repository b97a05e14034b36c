"""Reading finished work again, as when a label has been added since.

The work stays submitted, so its gold stands until someone changes a span.
"""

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
from annotation.domain.adjudicating import gold
from annotation.domain.annotating import tasks
from annotation.domain.background import jobs
from annotation.domain.identity import members
from annotation.domain.setup import layers
from annotation.domain.walking import chosen_ids
from annotation.models import Annotation, Job, Label, Layer, Task, User
from annotation.models.lookups import Joined


class Sent(NamedTuple):
    annotators: int  # tasks that went back to those who annotated them
    adjudicators: int  # tasks that went to review: their gold is imported, or their people gone


def send(
    *,
    layer: Layer,
    chosen: QuerySet[Task],
    by: User | None = None,
    progress: jobs.Progress | None = None,
) -> Sent:
    """Put the finished ones of these tasks back in their annotators' queues."""
    finished = chosen.filter(layer=layer, state=Task.State.DONE)
    present = list(members.with_access(layer.project).values_list("id", flat=True))
    back = reviewed = 0
    for ids in chosen_ids(finished, progress, size=200):
        with transaction.atomic():
            work = _counted().filter(task_id__in=ids, task__imported="", annotator__in=present)
            work.update(recheck=layer.version)
            orphans = set(ids) - set(work.values_list("task_id", flat=True))
            Task.objects.filter(id__in=orphans).update(review=True)
            gold.refresh(layer, orphans)
        back, reviewed = back + len(ids) - len(orphans), reviewed + len(orphans)
    log("recheck:asked", by=by, layer=layer, count=back + reviewed)
    return Sent(back, reviewed)


def finish(annotation: Annotation) -> None:
    """Its annotator has submitted it again, so it now speaks of every label that they saw."""
    columns = {"version": annotation.recheck, "unasked": "", "imported": False, "recheck": 0}
    if Annotation.objects.filter(id=annotation.id, recheck__gt=0).update(**columns):
        task = annotation.task
        log("recheck:finished", by=annotation.annotator, layer=task.layer, task_id=task.id)
    annotation.recheck = 0


def decline(annotation: Annotation) -> None:
    """Leave the earlier work as it was, and out of the queue."""
    Annotation.objects.filter(id=annotation.id).update(recheck=0)
    annotation.recheck = 0


def silent_on(label: Label) -> QuerySet[Task]:
    """The finished tasks that say nothing about a label: `Record.unasked`, as a query."""
    listed = Concat(Value(" "), "unasked", Value(" "), output_field=TextField())
    asked = _counted().filter(task=OuterRef("id")).alias(listed=listed)
    asked = asked.exclude(_lacks(label, "version", imported=Q(imported=True)))
    finished = label.layer.tasks.filter(state=Task.State.DONE).alias(listed=listed)
    found: QuerySet[Task] = finished.filter(
        _lacks(label, "base_version", imported=~Q(imported="")), ~Q(imported="") | ~Exists(asked)
    )
    return found


class Silence(NamedTuple):
    """Labels that the same finished documents say nothing about."""

    labels: list[Label]
    documents: int
    rechecking: int  # of them, in someone's queue already


def silences(layer: Layer) -> list[Silence]:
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


def recheck_for(*, label: Label, by: User | None = None) -> Job:
    return tasks.carry_out(send_silent.new(layer=label.layer, by=by, params={"label": label.id}))


@jobs.job("Sending documents to be rechecked")
def send_silent(job: Job, progress: jobs.Progress) -> jobs.Result:
    label = Label.objects.get(id=job.params["label"])
    return send(layer=label.layer, chosen=silent_on(label), by=job.by, progress=progress)._asdict()


@transaction.atomic
def declare_absent(*, labels: Sequence[Label], by: User | None = None) -> None:
    """Say that some labels of a layer do not occur in the work that was done without them."""
    layer = labels[0].layer
    layers.lock(layer)
    ids = {str(pk) for label in labels for pk in layer.label_set.ids_of(label)}
    for rows, listings in _listings(layer).items():
        for listed in listings:
            if ids.intersection(listed.split()):
                left = " ".join(pk for pk in listed.split() if pk not in ids)
                rows.filter(unasked=listed).update(unasked=left)
    for label in labels:
        label.since, label.gaps = 0, label.gaps[-1:] if label.retired else []
    Label.objects.bulk_update(labels, ["since", "gaps"])
    layer.forget_labels()
    log("label:declared-absent", by=by, layer=layer, labels=[label.id for label in labels])


def _counted() -> QuerySet[Annotation]:
    return Annotation.objects.filter(state=Annotation.State.SUBMITTED, hidden_check=False)


def _pasts(layer: Layer) -> QuerySet[Task, Any]:
    """The finished tasks that may be silent, counted by all that `Record.unasked` follows from."""
    active = layer.label_set.active
    complete_from = max((max([e.since, *(end for _, end in e.gaps)]) for e in active), default=0)
    finished = layer.tasks.filter(state=Task.State.DONE)
    terms = ("version", Value(":"), Cast("imported", IntegerField()), Value(":"), "unasked")
    work = _counted().filter(task=OuterRef("id"))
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


def _listings(layer: Layer) -> dict[QuerySet[Task] | QuerySet[Annotation], list[str]]:
    """The tasks and the annotations, each with the lists of unasked labels that files gave."""
    both = (layer.tasks.all(), Annotation.objects.filter(task__layer=layer))
    return {
        rows: list(rows.exclude(unasked="").values_list("unasked", flat=True).distinct())
        for rows in both
    }


def _lacks(label: Label, version: str, *, imported: Q) -> Q:
    missing = Q(**{f"{version}__lt": label.since})
    for start, end in label.gaps:
        missing |= Q(**{version: 0}) | Q(**{f"{version}__range": (start, end - 1)})
    if label.imported:
        missing &= ~imported
    for pk in label.layer.label_set.ids_of(label):
        missing |= Q(listed__contains=f" {pk} ")
    return missing
