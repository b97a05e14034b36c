"""Settling conflicts."""

from collections.abc import Sequence

from django.db import transaction
from msgspec.structs import replace

from annotation.domain import conflicts, evidence, gold, marks
from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.models import Conflict, Decision, User
from tagging.gold import Outcome, rule
from tagging.spans import Span, overlaps


@transaction.atomic
def decide(*, conflict: Conflict, spans: Sequence[Span], by: User, reason: str = "") -> None:
    """Settle a conflict. No spans means "no entity here", which is remembered too."""
    task = conflict.task
    layer = task.layer
    known = evidence.locked(layer, [task.id])[task.id]
    conflict.refresh_from_db(fields=["open", "start", "end", "readings"])
    readings = conflicts.readings_of(conflict, layer.label_set)
    offered = {span for reading in readings for span in reading.spans}
    answer = [span.bare() for span in marks.checked(task, spans, before=offered)]
    outcome = known.outcome()
    if not conflict.open:
        earlier = conflict.decisions.filter(undone=False).order_by("id").last()
        standing = layer.label_set.unpack(earlier.spans) if earlier else None
        if answer == standing or (standing is None and _is_gold(answer, conflict, outcome)):
            return
        if earlier is None or earlier.by_id != by.id:
            who = f"by {earlier.by}" if earlier and earlier.by else "since it was shown"
            raise Clash(f"This conflict has been settled {who}.")
        offered.update(standing or ())
    ruling = rule(
        answer, instead_of=offered, outcome=outcome, overlap=layer.overlap, within=conflict
    )
    ruling = replace(ruling, reason=reason)
    action = log("conflict:decided", by=by, layer=layer, task_id=task.id, conflict=conflict.id)
    row = evidence.decision_row(layer, task.id, ruling)
    Decision.objects.create(**row, conflict=conflict, action=action, by=by)
    known.rulings.append(ruling)
    gold.store(layer, {task.id: known})


def _is_gold(answer: Sequence[Span], conflict: Conflict, outcome: Outcome) -> bool:
    return set(answer) == {span for span in outcome.gold if overlaps(span, conflict)}
