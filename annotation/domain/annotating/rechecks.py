"""Reading finished work again, as when a label has been added since.

The work stays submitted, so its gold stands until someone changes a span.
"""

from typing import NamedTuple

from django.db import transaction
from django.db.models import (
    QuerySet,
)

from annotation.domain.actions import log
from annotation.domain.adjudicating import gold
from annotation.domain.annotating import silences
from annotation.domain.background import jobs
from annotation.domain.identity import members
from annotation.domain.walking import chosen_ids
from annotation.models import Annotation, Job, Label, Layer, Task, User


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
    theirs = Annotation.objects.counted().filter(annotator__in=present)
    back = reviewed = 0
    for ids in chosen_ids(finished, progress, size=200):
        with transaction.atomic():
            work = theirs.filter(task_id__in=ids, task__imported="")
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


def recheck_for(*, label: Label, by: User | None = None) -> Job:
    return jobs.carry_out(send_silent.new(layer=label.layer, by=by, params={"label": label.id}))


@jobs.job("Sending documents to be rechecked")
def send_silent(job: Job, progress: jobs.Progress) -> jobs.Result:
    label = Label.objects.get(id=job.params["label"])
    silent = silences.silent_on(label)
    return send(layer=label.layer, chosen=silent, by=job.by, progress=progress)._asdict()
