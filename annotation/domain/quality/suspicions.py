"""Suspected errors in the gold: a ranked list that is settled on the adjudicator's screen.

Whatever finds them calls `replace`. Keeping the gold is a decision like any other answer, so it is
remembered, and can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, F, QuerySet

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.adjudicating import (
    cards,
    conflicts,
    decisions,
    evidence,
    gold,
    leases,
    steps,
)
from annotation.domain.adjudicating.cards import Hand, LastStep, Question
from annotation.domain.adjudicating.hands import Wish
from annotation.domain.annotating import marks
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.errors import Clash
from annotation.domain.walking import by_length
from annotation.models import Action, Job, Layer, Suspicion, Task, User, bulk
from tagging.consistency import inconsistencies
from tagging.errors import shorten
from tagging.gold import Change, Reading, kind_of
from tagging.spans import Span, overlaps

SETTLED = "suspicion:settled"
MOST = 1000  # that are kept open from one source; the rest come as these are settled
TOGETHER = 20_000  # documents that are compared with one another, which bounds the memory
CHARACTERS_TOGETHER = 10_000_000


class Found(NamedTuple):
    task_id: int
    phrase: str
    start: int
    end: int
    spans: Sequence[Span]  # the gold there, as the task's record has it
    suggested: Sequence[Span]  # none means "no entity"
    score: float  # from 0 to 1
    reason: str


def replace(layer: Layer, source: str, found: Iterable[Found]) -> int:
    """Make these a source's open suspicions, and count them.

    A place that has been settled, or that another source has, is passed over.
    """
    labels = layer.label_set
    active = {label.name for label in labels.active}
    own = layer.suspicions.open().filter(source=source)
    with transaction.atomic():
        known = {
            (row.task_id, row.start, row.end): row.id for row in own.select_for_update(of=["self"])
        }
        taken = defaultdict(list)
        for row in layer.suspicions.exclude(id__in=own).only("task_id", "start", "end"):
            taken[row.task_id].append(row)
        fresh = (
            each
            for each in sorted(found, key=lambda each: -each.score)
            if active.issuperset(span.label for span in each.suggested)
            and not any(overlaps(each, row) for row in taken[each.task_id])
        )
        new: list[dict[str, Any]] = []
        kept = {}
        for each in islice(fresh, MOST):
            place = {"task_id": each.task_id, "start": each.start, "end": each.end}
            columns = {
                "signature": conflicts.signature(
                    each.phrase, each.start, [labels.rows(each.spans)]
                ),
                "spans": labels.pack(each.spans),
                "suggested": labels.pack(span.bare() for span in each.suggested),
                "score": each.score,
                "reason": each.reason,
            }
            if pk := known.pop((each.task_id, each.start, each.end), None):
                kept[pk] = columns
            else:
                new.append({"layer_id": layer.id, "source": source, **place, **columns})
        bulk.delete(Suspicion, list(known.values()))
        bulk.update(Suspicion, kept)
        # A search takes a while, in which an import may be undone or a document erased.
        standing = Task.objects.filter(id__in=[row["task_id"] for row in new])
        there = set(standing.values_list("id", flat=True))
        new = [row for row in new if row["task_id"] in there]
        bulk.insert(Suspicion, new, skip_known=True)
    return len(kept) + len(new)


@jobs.job("Looking for inconsistent gold")
def find_inconsistent(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    stream = records.stream(layer, layer.tasks.finished(), progress=progress)
    found: list[Found] = []
    for part in by_length(stream, lambda each: len(each[1].text), TOGETHER, CHARACTERS_TOGETHER):
        for each in inconsistencies([record for _, record in part]):
            task_id, record = part[each.record]
            found.append(Found(task_id, record.text[each.start : each.end], *each[1:]))
    return {"found": replace(layer, "consistency", found)}


def waiting(layer: Layer) -> QuerySet[Suspicion]:
    """The likeliest first, and those that were left for later last."""
    rows = layer.suspicions.open().filter(task__state=Task.State.DONE)
    return rows.order_by(F("postponed").asc(nulls_first=True), "-score", "id")


def deal(*, layer: Layer, user: User, wish: Wish) -> Hand:
    """The person's new hand. Any whose gold has changed since it was found is dropped."""
    while True:
        still = waiting(layer).in_bulk(wish.keep)
        keep = [pk for pk in wish.keep if pk in still]
        rows = leases.take(waiting(layer), layer, user, keep=keep, size=wish.size)
        now = gold.near(layer, [(row.task_id, row) for row in rows])
        stale = [row.id for row in rows if not _holds(layer, row, now[row.task_id])]
        if not stale:
            break
        layer.suspicions.open().filter(id__in=stale).delete()
    left = waiting(layer).count()
    same = waiting(layer).filter(signature__in={row.signature for row in rows}).order_by()
    counts = dict(same.values_list("signature").annotate(size=Count("*")))
    questions = [_question(layer, row, counts.get(row.signature, 1) - 1) for row in rows]
    return Hand(
        cards=cards.of(layer, questions),
        open=left,
        settled=layer.suspicions.filter(decision__undone=False).count(),
        matching=left,
        last=_last_step(layer, user),
    )


def alike(suspicion: Suspicion, user: User) -> QuerySet[Suspicion]:
    """The other open ones with this phrase and this gold, which the person may settle."""
    same = waiting(suspicion.task.layer).filter(signature=suspicion.signature)
    return same.filter(leases.free_for(user)).exclude(id=suspicion.id)


@transaction.atomic
def settle(
    *,
    suspicion: Suspicion,
    spans: Sequence[Span],
    by: User,
    reason: str = "",
    signature: str | None = None,
    alike: Collection[int] = (),
) -> steps.Step:
    """Make the spans the gold there. The gold as it is dismisses the suspicion.

    Those in `alike` get the same answer, where they still have that phrase and that gold.
    """
    task = suspicion.task
    layer = task.layer
    asked = layer.suspicions.filter(id__in={suspicion.id, *alike})
    known = evidence.locked_with(task, asked.values_list("task_id", flat=True))
    labels = layer.label_set
    rows = asked.select_for_update(of=["self"]).select_related("decision")
    others = {each.id: each for each in rows.prefetch_related("task__document").order_by("id")}
    row = others.pop(suspicion.id, None)
    old = labels.unpack((row or suspicion).spans)
    answer = [span.bare() for span in marks.checked(task, spans, before=old)]
    if row and (earlier := row.decision) and not earlier.undone:
        if earlier.by_id == by.id and earlier.action_id and labels.unpack(earlier.spans) == answer:
            return steps.Step(earlier.action_id, made=1)  # a repeat of the same request
        raise Clash(f"This has been settled by {earlier.by}.")
    if not (row and _holds(layer, row, known[task.id].around([row]).outcome().gold)):
        raise Clash(steps.STALE)
    if signature not in (None, row.signature):
        raise Clash(steps.STALE)
    changes = defaultdict(list, {task.id: [Change(old, answer, row)]})
    for other in others.values():
        there, other.task.layer = known[other.task_id], layer
        is_alike = other.open and other.signature == row.signature
        if is_alike and _holds(layer, other, there.outcome().gold):
            theirs = labels.unpack(other.spans)
            if change := decisions.same_answer(answer, row, other, theirs, there):
                changes[other.task_id].append(change)
    action = log(SETTLED, by=by, layer=layer, task_id=task.id, source=row.source)
    made = steps.record(layer, action, known, changes, reason=reason)
    _link(action, changes)
    return steps.Step(action.id, made, left_out=len({row.id, *alike}) - made)


def _link(action: Action, changes: Mapping[int, Sequence[Change]]) -> None:
    """Give each suspicion its decision. A task's are stored in the order of its changes."""
    left = {pk: iter(each) for pk, each in changes.items()}
    links = {}
    for decision_id, task_id in action.decisions.order_by("id").values_list("id", "task_id"):
        row = next(left[task_id]).within
        assert isinstance(row, Suspicion)
        links[row.id] = {"decision_id": decision_id}
    bulk.update(Suspicion, links)


def _holds(layer: Layer, row: Suspicion, present: Collection[Span]) -> bool:
    """Whether the gold there is still what was suspected."""
    old, suggested = (set(layer.label_set.unpack(each)) for each in (row.spans, row.suggested))
    there = {span for span in present if overlaps(span, row)}
    if layer.overlap:  # other spans may lie around it or inside it
        there &= old | suggested
    return there == old != suggested


def _question(layer: Layer, row: Suspicion, alike: int) -> Question:
    old, suggested = (layer.label_set.unpack(each) for each in (row.spans, row.suggested))
    kind = kind_of([old, suggested]) if suggested else "spurious"
    return Question(
        id=row.id,
        task_id=row.task_id,
        start=row.start,
        end=row.end,
        kind=kind,
        readings=[Reading(tuple(old), ())],
        proposal=suggested,
        confidence=row.score,
        signature=row.signature,
        url=f"suspicions/{row.id}/decision",
        later=f"suspicions/{row.id}/later",
        note=row.reason,
        alike=alike,
    )


def _last_step(layer: Layer, user: User) -> LastStep | None:
    own = layer.suspicions.filter(decision__by=user, decision__undone=False)
    row = own.select_related("decision", "task__document").order_by("-decision").first()
    if not (row and row.decision and row.decision.action_id):
        return None
    phrase = shorten(row.task.document.text[row.start : row.end])
    spans = layer.label_set.unpack(row.decision.spans)
    return LastStep(row.decision.action_id, row.id, phrase, spans)


ROUTINE = Routine(
    find_inconsistent,
    rest=timedelta(minutes=1),
    patience=20,
    waits_for_lull=True,
    needed=lambda layer: layer.tasks.finished().exists(),
)
ROUTINES = [ROUTINE]
