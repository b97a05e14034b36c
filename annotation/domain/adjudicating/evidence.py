"""Loading what a task's gold follows from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from annotation.domain.setup import holding
from annotation.models import Annotation, Decision, Layer, Task, prepared
from tagging.gold import Change, Outcome, settle
from tagging.overlap_index import OverlapIndex
from tagging.records import Ruling
from tagging.rules import Rules
from tagging.spans import Range, Ranged, Span, hull, overlaps

WIDEST_GAP = 100  # characters of whitespace that are looked across for a neighbour
SHORT = 2000  # characters, up to which a document is settled sooner than a part is cut out


@dataclass(slots=True)
class Evidence:
    text: str
    wanted: int
    review: bool
    imported: list[Span] | None
    annotations: dict[str, list[Span]] = field(default_factory=dict)  # by annotator's id
    leases: int = 0
    rulings: list[Ruling] = field(default_factory=list)
    within: Range | None = None  # the part of the text that it speaks of, if not all
    _outcome: Outcome | None = field(default=None, init=False)
    _gold: OverlapIndex[Span] | None = field(default=None, init=False)

    def around(self, places: Sequence[Ranged]) -> "Evidence":
        """The evidence for these places and for all that overlap joins to them.

        Spans sway each other only where they overlap, so a change there leaves the rest as it is.
        """
        if len(self.text) <= SHORT or not places:
            return self
        reaches = [hull([each, *each.spans, *each.weighed, *each.spared]) for each in self.rulings]
        marks = chain(self.imported or (), *self.annotations.values())
        index = OverlapIndex[Ranged]([*marks, *reaches])
        within = hull(places)
        while (wider := hull([within, *index.at(within)])) != within:
            within = wider
        start, end = within

        def inside(spans: Iterable[Span]) -> list[Span]:
            return [span for span in spans if start <= span.start < end]

        return replace(
            self,
            imported=self.imported and inside(self.imported),
            annotations={name: inside(spans) for name, spans in self.annotations.items()},
            rulings=list(compress(self.rulings, (overlaps(each, within) for each in reaches))),
            within=within,
        )

    def covers(self, start: int, end: int) -> bool:
        return self.within is None or overlaps(Range(start, end), self.within)

    def outcome(self) -> Outcome:
        self._outcome = self._outcome or settle(
            self.annotations, wanted=self.wanted, imported=self.imported, rulings=self.rulings
        )
        return self._outcome

    def check_neighbours(self, layer: Layer, change: Change) -> None:
        """Where a layer merges neighbours of one label, new gold may not lie next to its like."""
        if not layer.merge_adjacent:
            return
        self._gold = self._gold or OverlapIndex(self.outcome().gold)
        for new in change.new:
            for span in self._gold.at(Range(new.start - WIDEST_GAP, new.end + WIDEST_GAP)):
                if span not in change.old and not any(overlaps(span, each) for each in change.new):
                    Rules(merge_adjacent=True).check(self.text, [span, new])

    def add(self, ruling: Ruling) -> None:
        self.rulings.append(ruling)
        self._outcome = self._gold = None


def lock(task_ids: Collection[int]) -> None:
    """Others who would change these tasks' gold or conflicts wait for this transaction."""
    _locked_ids(task_ids)


def lock_with_work(task_ids: Collection[int]) -> None:
    """As `lock`, for whoever would change annotations too. Saves wait, even those of drafts."""
    work = Annotation.objects.filter(task_id__in=task_ids).order_by("id").select_for_update()
    list(work.values_list("id"))  # a save locks its annotation first: the other order can deadlock
    lock(task_ids)
    list(work.values_list("id"))  # with what was claimed in between


@prepared.select
def _locked_ids(task_ids: Collection[int]) -> QuerySet[Task, Any]:
    return _for_update(task_ids).values_list("id")


@prepared.select
def _locked_tasks(task_ids: Collection[int]) -> QuerySet[Task, Any]:
    return _for_update(task_ids).values_list("id", "document__text", "wanted", "review", "imported")


def _for_update(task_ids: Collection[int]) -> QuerySet[Task]:
    tasks = Task.objects.filter(id__in=task_ids).order_by("id")
    return tasks.select_for_update(of=["self"], no_key=True)


def locked(layer: Layer, task_ids: Collection[int]) -> dict[int, Evidence]:
    """The evidence of each task that still exists. They are locked, as by `lock`.

    The layer is held and brought up to date, so what was read from it before may be stale.
    """
    rows = _locked_tasks(task_ids)
    holding.hold(layer)  # only now, since whoever had a task may have used a new label on it
    labels = layer.label_set
    found = {
        pk: Evidence(text, wanted, review, labels.unpack(imported) if imported else None)
        for pk, text, wanted, review, imported in rows
    }
    for pk, annotator, state, lease, spans in _work(task_ids):
        if state == Annotation.State.SUBMITTED:
            found[pk].annotations[str(annotator)] = labels.unpack(spans)
        elif lease:
            found[pk].leases += 1
    for pk, rulings in rulings_of(layer, task_ids).items():
        found[pk].rulings = rulings
    return found


def locked_with(task: Task, others: Iterable[int] = ()) -> dict[int, Evidence]:
    """As `locked`, for a request about a task, which may have been erased since it was found."""
    known = locked(task.layer, {task.id, *others})
    if task.id not in known:
        raise Http404
    return known


@prepared.select
def _work(task_ids: Collection[int]) -> QuerySet[Annotation, Any]:
    work = Annotation.objects.filter(task_id__in=task_ids, hidden_check=False)
    return work.values_list("task_id", "annotator_id", "state", "leased_until", "spans")


@prepared.select
def _decisions(task_ids: Collection[int]) -> QuerySet[Decision, Any]:
    standing = Decision.objects.filter(task_id__in=task_ids, undone=False).order_by("id")
    return standing.values_list(
        "task_id", "start", "end", "spans", "weighed", "spared", "by__username", "reason", "bulk"
    )


def rulings_of(layer: Layer, task_ids: Collection[int]) -> dict[int, list[Ruling]]:
    """The decisions that stand on each task, oldest first."""
    unpack = layer.label_set.unpack
    rulings = defaultdict(list)
    for pk, start, end, spans, weighed, spared, by, reason, bulk in _decisions(task_ids):
        rulings[pk].append(
            Ruling(
                start, end, unpack(spans), unpack(weighed), unpack(spared), by or "", reason, bulk
            )
        )
    return rulings


def decision_row(layer: Layer, task_id: int, ruling: Ruling) -> dict[str, object]:
    """A ruling as the columns of a Decision."""
    pack = layer.label_set.pack
    return {
        "task_id": task_id,
        "start": ruling.start,
        "end": ruling.end,
        "spans": pack(ruling.spans),
        "weighed": pack(ruling.weighed),
        "spared": pack(ruling.spared),
        "reason": ruling.reason,
        "bulk": ruling.bulk,
    }
