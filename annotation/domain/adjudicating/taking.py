"""Taking in bulk every proposal above a confidence."""

import random
from collections import defaultdict

import msgspec
from django.db.models import QuerySet

from annotation.domain import actions
from annotation.domain.adjudicating import conflicts, hands, leases, proposals, steps
from annotation.domain.adjudicating.cards import Card
from annotation.domain.background import jobs
from annotation.models import Conflict, Job, Layer, User
from tagging.errors import InputError
from tagging.gold import Change

TAKEN = "proposals:taken"
SAMPLE = 20
LOWEST = 0.5
DRIFT = 0.05  # the share by which their number may differ from the preview's


class TakingPreview(msgspec.Struct):
    above: float
    count: int
    open: int
    expected_wrong: float
    checked: bool  # if not, the confidence is untested and the error may be far greater
    taught: int
    sample: list[Card]


def preview(layer: Layer, user: User, above: float) -> TakingPreview:
    """What taking would do, with a random sample."""
    proposals.refresh_if_quick(layer, few=0)
    found = dict(_sure(layer, user, above).values_list("id", "confidence"))
    sample = random.sample(list(found), min(SAMPLE, len(found)))
    outlook = proposals.outlook(layer)
    return TakingPreview(
        above=above,
        count=len(found),
        open=layer.conflicts.filter(open=True).count(),
        expected_wrong=len(found) - sum(found.values()),
        checked=outlook.checked,
        taught=outlook.taught,
        sample=hands.cards_of(layer, list(Conflict.objects.filter(id__in=sample))),
    )


def new_job(*, layer: Layer, by: User, above: float, count: int | None = None) -> Job:
    """`count` is the preview's. If the proposals have moved far from it, none is taken."""
    _check(above)
    params = {"above": above, "count": count, "since": actions.last_change(layer)}
    return take.new(layer=layer, by=by, params=params)


@jobs.job("Taking proposals")
def take(job: Job, progress: jobs.Progress) -> steps.Step:
    layer, above = jobs.layer_of(job), job.params["above"]
    labels = layer.label_set
    changes = defaultdict(list)
    for row in _sure(layer, job.by, above).only(
        "task", "layer", "start", "end", "readings", "proposal"
    ):
        change = Change(conflicts.spans_of(row, labels), labels.unpack(row.proposal), row)
        changes[row.task_id].append(change)
    begun = steps.of_job(job)
    taken = begun.decisions.filter(undone=False).count() if begun else 0
    count, previewed = taken + sum(map(len, changes.values())), job.params["count"]
    if previewed is not None and abs(count - previewed) > DRIFT * previewed:
        so_far = (
            f"Only {taken:,} had been taken when this was cut off" if taken else "Nothing was taken"
        )
        raise InputError(
            f"{so_far}: the preview had {previewed:,} proposals, and now {count:,} reach "
            "that confidence. Preview them again."
        )
    step, action = steps.for_job(job, TAKEN, above=above)
    steps.extend(step, layer, action, changes, in_bulk=True, progress=progress)
    return step


def _sure(layer: Layer, user: User | None, above: float) -> QuerySet[Conflict]:
    """A conflict that someone is looking at, or that contests a decision, is left to a person."""
    _check(above)
    rows = layer.conflicts.filter(leases.free_for(user), open=True, confidence__gte=above)
    return rows.exclude(decisions__undone=False)


def _check(above: float) -> None:
    if not LOWEST <= above <= 1:
        raise InputError(f"The confidence must be from {LOWEST} to 1, such as 0.95.")
