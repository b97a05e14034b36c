"""What every worker does once a second, whatever else it is doing."""

from annotation.domain import actions, jobs, leftovers, queue
from annotation.domain.routines import Routine
from annotation.models import Job, Layer
from annotation.site.discovery import declared


def sweep() -> None:
    jobs.recover_lost()
    queue.expire_leases()
    leftovers.remove_old()
    start_routines()


def start_routines() -> None:
    routines: list[Routine] = declared("annotation.domain", "ROUTINES")
    rows = Job.objects.filter(routine=True).defer("result")
    latest = {(job.layer_id, job.kind): job for job in rows}
    for layer in Layer.objects.select_related("project"):
        change = actions.last_change(layer)
        for routine in routines:
            routine.start_if_due(layer, latest.get((layer.id, routine.kind.name)), change)
