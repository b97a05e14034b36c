"""What every worker does once a second, whatever else it is doing."""

from datetime import timedelta

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from annotation.domain import actions
from annotation.domain.annotating import queue
from annotation.domain.background import jobs, leftovers, routines
from annotation.models import Action, Job, Layer, statistics
from annotation.site.discovery import declared

LATELY = routines.LULL + timedelta(seconds=5)


def sweep(*, thorough: bool = True) -> None:
    """Unless it is thorough, it leaves out the layers where nothing has happened lately."""
    jobs.recover_lost()
    routines.give_way()
    queue.expire_leases()
    statistics.refresh()
    if thorough:
        leftovers.remove_old()
    start_routines(None if thorough else _stirring())


def start_routines(layers: QuerySet[Layer] | None = None) -> None:
    layers = Layer.objects.all() if layers is None else layers
    found = list(layers.select_related("project"))
    rows = Job.objects.filter(routine=True, layer__in=found).defer("result")
    latest = {(job.layer_id, job.kind): job for job in rows}
    for layer in found:
        change = actions.last_change(layer)
        for routine in declared("annotation.domain", "ROUTINES"):
            routine.start_if_due(layer, latest.get((layer.id, routine.kind.name)), change)


def _stirring() -> QuerySet[Layer]:
    since = timezone.now() - LATELY
    last = Action.objects.filter(layer=OuterRef("id")).order_by("-id").values("time")[:1]
    ran = Job.objects.filter(routine=True, finished__gt=since).values("layer")
    return Layer.objects.alias(last=Subquery(last)).filter(Q(last__gt=since) | Q(id__in=ran))
