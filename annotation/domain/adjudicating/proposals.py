"""Proposals: the best guess at each open conflict, kept fresh as decisions are made."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.domain import actions, records
from annotation.domain.adjudicating import evidence
from annotation.domain.adjudicating.decisions import DECIDED
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.records import Part
from annotation.domain.walking import in_chunks
from annotation.models import Conflict, Decision, Job, Layer, Outlook, Task, bulk
from tagging.errors import InputError
from tagging.gold import Change, rule_all, settle
from tagging.records import Record
from tagging.spans import Span

# A larger layer is taken in parts, to bound the memory. These sizes are in tokens, and a span that
# someone has marked takes as much room as ten.
PART_SIZE, TEACHERS_SIZE, SPAN_SIZE = 1_000_000, 500_000, 10
TEACHERS = 3_000  # other tasks that each part learns from: first those with decisions
TASKS_PER_WRITE = 200
# A layer within these takes a few seconds at most, which a request can wait for.
QUICK_CONFLICTS = 20_000
QUICK_TASKS = 5_000
FEW_DECISIONS = 9  # these hardly move the proposals


class _Guess(NamedTuple):
    proposal: str
    confidence: float
    priority: float


def outlook(layer: Layer) -> Outlook:
    return Outlook.objects.filter(layer=layer).first() or Outlook(layer=layer)


def is_stale(layer: Layer) -> bool:
    behind = outlook(layer).seen < actions.last_change(layer)
    return behind and layer.conflicts.filter(open=True).exists()


def refresh(layer: Layer, progress: jobs.Progress | None = None) -> None:
    """Learn from all that has happened, unless that has been done."""
    change = actions.last_change(layer)
    if outlook(layer).seen >= change:
        return
    disputed = sorted(layer.tasks.filter(state=Task.State.DISPUTED).values_list("id", flat=True))
    Outlook.objects.get_or_create(layer=layer)
    newest = Outlook.objects.filter(layer=layer, begun__lte=change)
    done, taught, checked, wrong = 0, 0, True, 0.0
    unread = _read(layer, disputed)
    while asked := _first(unread, PART_SIZE):
        from tagging.proposals import propose

        teachers = _first(_read(layer, _teachers(layer, asked)), TEACHERS_SIZE)
        found = dict(sorted((asked | teachers).items()))
        result = propose(found.values(), overlap=layer.overlap)
        ids = list(found)
        guesses: dict[int, dict[tuple[int, int], _Guess]] = {pk: {} for pk in asked}
        for each in result.open:
            pk = ids[each.record]
            if pk not in guesses:
                continue
            wrong += 1 - each.confidence
            if _can_be_taken(layer, found[pk], each.spans):
                guesses[pk][each.start, each.end] = _Guess(
                    layer.label_set.pack(each.spans),
                    round(each.confidence, 3),
                    round(each.priority, 5),
                )
        taught, checked = max(taught, result.taught), checked and result.checked
        for part in in_chunks(asked, TASKS_PER_WRITE):
            with transaction.atomic():
                if not newest.update(begun=change):
                    return  # a refresh that knows more has overtaken this one
                _write({pk: guesses[pk] for pk in part})
        done += len(asked)
        if progress:
            progress(done / len(disputed))
    newest.update(
        seen=change, taught=taught, checked=checked and bool(disputed), expected_wrong=wrong
    )


def refresh_if_quick(layer: Layer, *, few: int = FEW_DECISIONS) -> None:
    """Refresh in a request, where it takes a moment and more than a `few` decisions are new."""
    unseen = actions.changes(layer).filter(id__gt=outlook(layer).seen)
    verbs = list(unseen.values_list("verb", flat=True)[: few + 1])
    if len(verbs) <= few and set(verbs) <= {DECIDED}:
        return
    disputed = layer.tasks.filter(state=Task.State.DISPUTED)
    if not (
        disputed[QUICK_TASKS:].exists()
        or layer.conflicts.filter(open=True)[QUICK_CONFLICTS:].exists()
    ):
        refresh(layer)


@jobs.job("Refreshing proposals")
def keep_fresh(job: Job, progress: jobs.Progress) -> jobs.Result:
    refresh(jobs.layer_of(job), progress)
    return {}


def best_guesses(layer: Layer, found: Mapping[int, Record]) -> dict[int, list[Span]]:
    """For each task that anyone has annotated: gold where it is settled, proposals elsewhere."""
    waiting = Conflict.objects.filter(task_id__in=found, open=True)
    proposed = {
        (task_id, start, end): layer.label_set.unpack(spans)
        for task_id, start, end, spans in waiting.values_list("task_id", "start", "end", "proposal")
    }
    guesses = {}
    for task_id, record in found.items():
        if record.spans is not None:
            guesses[task_id] = record.spans
        elif work := {each.annotator: each.spans for each in record.submitted()}:
            outcome = settle(work, rulings=record.decisions)
            changes = [
                Change(
                    each.spans,
                    proposed.get((task_id, each.start, each.end), each.readings[0].spans),
                    each,
                )
                for each in outcome.disputes
            ]
            taken = rule_all(changes, outcome, overlap=layer.overlap)
            guesses[task_id] = sorted(settle({}, imported=list(outcome.gold), rulings=taken).gold)
    return guesses


def _can_be_taken(layer: Layer, record: Record, spans: Sequence[Span]) -> bool:
    """A reading that nobody chose may break the layer's rules. The older proposal then stays."""
    if layer.edge_punctuation and not layer.merge_adjacent:
        return True
    try:
        replace(layer.rules, snap=False, one_token=False).check(record.text, spans)
    except InputError:
        return False
    return True


def _teachers(layer: Layer, asked: Collection[int]) -> list[int]:
    annotated = layer.tasks.filter(submitted__gt=0).order_by("-id").values_list("id", flat=True)
    decided = Exists(Decision.objects.filter(task=OuterRef("id"), undone=False, bulk=False))
    most = len(asked) + TEACHERS
    found = dict.fromkeys([*annotated.filter(decided)[:most], *annotated[:most]])
    return list(islice((pk for pk in found if pk not in asked), TEACHERS))


def _read(layer: Layer, task_ids: Sequence[int]) -> Iterator[tuple[int, Record]]:
    for ids in in_chunks(task_ids, 500):
        yield from records.stream(layer, Task.objects.filter(id__in=ids), Part.TOKENS | Part.WORK)


def _first(unread: Iterator[tuple[int, Record]], size: int) -> dict[int, Record]:
    """The next records, until they have reached a size."""
    found = {}
    for pk, record in unread:
        found[pk] = record
        marked = sum(len(work.spans) for work in record.annotations)
        if (size := size - len(record.tokens or ()) - SPAN_SIZE * marked) <= 0:
            break
    return found


def _write(guesses: Mapping[int, Mapping[tuple[int, int], _Guess]]) -> None:
    """Only the rows that differ."""
    evidence.lock(guesses)
    rows = Conflict.objects.filter(task_id__in=guesses, open=True)
    changed = {}
    for pk, task_id, start, end, *stored in rows.values_list(
        "id", "task_id", "start", "end", *_Guess._fields
    ):
        guess = guesses[task_id].get((start, end))
        if guess and guess != tuple(stored):
            changed[pk] = guess._asdict()
    bulk.update(Conflict, changed)


ROUTINES = [
    Routine(
        keep_fresh,
        rest=timedelta(seconds=0.5),
        patience=1,
        needed=lambda layer: layer.conflicts.filter(open=True).exists(),
    )
]
