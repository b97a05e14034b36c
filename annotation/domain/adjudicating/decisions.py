"""Decisions that a person makes one at a time: settling a conflict, or editing a task's gold."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.adjudicating import cards, conflicts, evidence, steps
from annotation.domain.adjudicating.evidence import Evidence
from annotation.domain.annotating import marks
from annotation.domain.errors import Clash
from annotation.models import Conflict, Decision, Suspicion, Task, User
from tagging.errors import InputError
from tagging.gold import Basis, Change, Outcome
from tagging.overlap_index import OverlapIndex
from tagging.spans import QuotedSpan, Span, clusters, overlaps

DECIDED = "conflict:decided"
EDITED = "gold:edited"


@transaction.atomic
def decide(
    *,
    conflict: Conflict,
    spans: Sequence[Span],
    by: User,
    reason: str = "",
    signature: str | None = None,
    alike: Collection[int] = (),
) -> steps.Step | None:
    """Settle a conflict. No spans means "no entity here", which is remembered too.

    `signature` is that of the readings that the person saw. The conflicts in `alike` get the same
    answer, where they still have those readings. None means that the answer was gold already.
    """
    task = conflict.task
    layer = task.layer
    others = layer.conflicts.filter(id__in=alike, open=True).exclude(id=conflict.id)
    known = evidence.locked_with(task, others.values_list("task_id", flat=True))
    conflict.refresh_from_db(fields=["open", "start", "end", "readings", "signature"])
    offered = conflicts.spans_of(conflict, layer.label_set)
    answer = _answer(task, spans, offered)
    if not conflict.open:
        earlier = conflict.decisions.filter(undone=False).order_by("id").last()
        own = earlier if earlier and earlier.by_id == by.id and not earlier.bulk else None
        if own and own.action_id and answer == layer.label_set.unpack(own.spans):
            return steps.Step(own.action_id, made=1)
        if _is_gold(answer, conflict, offered, known[task.id].outcome()):
            return None
        # Someone who was shown it open did not know of the decision that they would replace.
        if own is None or signature:
            raise Clash(_settled_message(earlier))
        offered.update(layer.label_set.unpack(own.spans))
    elif signature and signature != conflict.signature:
        raise Clash("Its readings have changed since they were shown. Look at it again.")

    changes = defaultdict(list, {task.id: [Change(offered, answer, conflict)]})
    known[task.id].check_neighbours(layer, changes[task.id][0])
    same = others.filter(task__in=known, signature=conflict.signature)
    for other in same.prefetch_related("task__document"):  # a long text is read once for all
        other.task.layer = layer
        rivals = conflicts.spans_of(other, layer.label_set)
        if change := same_answer(answer, conflict, other, rivals, known[other.task_id]):
            changes[other.task_id].append(change)
    action = log(DECIDED, by=by, layer=layer, task_id=task.id, conflict=conflict.id)
    made = steps.record(layer, action, known, changes, reason=reason)
    return steps.Step(action.id, made, left_out=len({conflict.id, *alike}) - made)


@transaction.atomic
def edit(
    *, task: Task, removed: Sequence[Span], added: Sequence[Span], by: User, reason: str = ""
) -> steps.Step | None:
    """Change any of a task's gold. None means that it was so already.

    In a flat layer, an added span also turns down the disputed spans that it overlaps.
    """
    layer = task.layer
    known = evidence.locked_with(task)
    old = set(_plain(task, removed))
    new = set(_answer(task, added, old))
    outcome = known[task.id].around([*old, *new]).outcome()
    only_a_reason = reason and old and old == new
    if (
        new <= outcome.gold.keys()
        and outcome.gold.keys().isdisjoint(old - new)
        and not only_a_reason
    ):
        return None
    after = (outcome.gold.keys() - old) | new
    hidden = OverlapIndex(() if layer.overlap else after - new)
    if not old <= outcome.gold.keys() or any(map(hidden.at, new)):
        raise Clash("The gold there has changed since it was shown.")
    known[task.id].check_neighbours(layer, Change(old, new))
    disputed = OverlapIndex({span for each in outcome.disputes for span in each.spans})
    changes = []
    for group in clusters(old | new):
        answer = new.intersection(group)
        rivals = [] if layer.overlap else [rival for span in answer for rival in disputed.at(span)]
        changes.append(Change(old.intersection(group).union(rivals), answer))
    action = log(EDITED, by=by, layer=layer, task_id=task.id)
    made = steps.record(layer, action, known, {task.id: changes}, reason=reason)
    return steps.Step(action.id, made)


def same_answer(
    answer: Sequence[Span],
    place: Conflict | Suspicion,
    other: Conflict | Suspicion,
    offered: Collection[Span],
    known: Evidence,
) -> Change | None:
    """The answer moved to an alike place, unless it would mark other words there."""
    shift = other.start - place.start
    text, other_text = place.task.document.text, other.task.document.text
    for span in answer:
        quote, start = text[span.start : span.end], span.start + shift
        if start < 0 or not other_text.startswith(quote, start):
            return None
    try:
        spans = marks.checked(other.task, cards.moved(answer, shift), before=offered)
        known.check_neighbours(other.task.layer, Change(offered, spans))
    except InputError:
        return None
    return Change(offered, spans, other)


def _answer(task: Task, spans: Sequence[Span], before: Collection[Span]) -> list[Span]:
    """The spans, checked. One that is given twice counts once."""
    return marks.checked(task, sorted(set(_plain(task, spans))), before=before)


def _plain(task: Task, spans: Sequence[Span]) -> list[Span]:
    text = task.document.text
    return [(each.checked(text) if isinstance(each, QuotedSpan) else each).bare() for each in spans]


def _is_gold(
    answer: Sequence[Span], conflict: Conflict, offered: set[Span], outcome: Outcome
) -> bool:
    """Whether the answer would change nothing. Agreed spans nested in the range are no rivals."""
    rivals = {
        span
        for span, basis in outcome.gold.items()
        if span in offered or (basis in (Basis.DECIDED, Basis.BULK) and overlaps(span, conflict))
    }
    return rivals <= set(answer) <= outcome.gold.keys()


def _settled_message(decision: Decision | None) -> str:
    who = f"by {decision.by}" if decision and decision.by else "since it was shown"
    return f"This conflict has been settled {who}."
