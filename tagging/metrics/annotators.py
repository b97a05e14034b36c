"""Each annotator against the gold: their scores, their typical errors and their pace."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from msgspec.structs import replace

from tagging.gold import Basis, settle
from tagging.metrics.matching import Difference, example, match
from tagging.metrics.rates import rates, share
from tagging.metrics.scores import ERROR_KINDS, errors, scorable
from tagging.records import Record, Work
from tagging.spans import Span

TYPICAL = 5  # so many of an annotator's commonest errors are given
FROM_VOTES = (Basis.SINGLE, Basis.AGREED, Basis.BULK)

Habit = tuple[str, str | None, str | None]  # a kind of error, the gold's label and theirs


def annotators(records: Iterable[Record]) -> dict[str, dict[str, Any]]:
    """A report for each name. Work on tokenized records with no gold yet counts only for pace."""
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    for record in records:
        voted = _voted(record)
        for work in record.annotations:
            if work.state != "draft":
                tallies[work.annotator].add(record, work, voted)
    return {name: tally.report() for name, tally in sorted(tallies.items())}


def mistakes(record: Record, work: Work) -> Iterator[dict[str, Any]]:
    """Where one annotation differs from its record's gold, as examples with their kind."""
    for kind, error in errors(_against_gold(record, work)[1]):
        yield _example(record, kind, error)


def _against_gold(record: Record, work: Work) -> tuple[list[Span], list[Difference]]:
    """The gold spans that they had, and the differences. To be unsure is no error."""
    asked = replace(record, unasked=record.unasked + work.unasked) if work.unasked else record
    gold, marked = scorable(asked, work.spans)
    same, differences = match(gold, marked + [span for span in work.spans if span.unknown])
    sure = [each for each in differences if not any(span.unknown for span in each.second)]
    return [span for span, _ in same], sure


def _voted(record: Record) -> set[Span]:
    """The gold that no person gave apart from the annotators."""
    if not (record.derived and record.spans):
        return set()
    marks = {work.annotator: work.spans for work in record.submitted()}
    gold = settle(marks, wanted=record.wanted, rulings=record.decisions).gold
    return {span for span, basis in gold.items() if basis in FROM_VOTES}


def _example(record: Record, kind: str, error: Difference) -> dict[str, Any]:
    return {"kind": kind, **example(record, gold=error.first, marked=error.second)}


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.scores: dict[bool, Counter[str]] = defaultdict(Counter)  # by whether a hidden check
        self.habits: Counter[Habit] = Counter()
        self.examples: dict[Habit, dict[str, Any]] = {}
        self.tenths: Counter[int] = Counter()  # of a second, for each timed document
        self.seconds = 0.0

    def add(self, record: Record, work: Work, voted: set[Span]) -> None:
        self.counts[work.state] += 1
        if work.state != "submitted":
            return
        self.counts["unsure"] += sum(span.unknown for span in work.spans)
        if work.seconds > 0:
            self.tenths[round(10 * work.seconds)] += 1
            self.seconds += work.seconds
            self.counts["timed tokens"] += len(record.tokens or ())
        if record.spans is None:
            return
        right, differences = _against_gold(record, work)
        self.scores[work.check].update(
            documents=1,
            right=len(right),
            gold=len(right) + sum(len(each.first) for each in differences),
            marked=len(right) + sum(len(each.second) for each in differences),
            own=sum(span.bare() in voted for span in right),
        )
        for kind, error in errors(differences):
            expected, given = (side[0].label if side else None for side in error)
            self.counts[kind] += 1
            self.habits[kind, expected, given] += 1
            if (kind, expected, given) not in self.examples:
                self.examples[kind, expected, given] = _example(record, kind, error)

    def report(self) -> dict[str, Any]:
        tasks, checks = self.scores[False], self.scores[True]
        return {
            "submitted": self.counts["submitted"],
            "skipped": self.counts["skipped"],
            "unsure": self.counts["unsure"],
            "gold": _rates(tasks) | {"own_share": share(tasks["own"], tasks["gold"])},
            "checks": _rates(checks),
            "errors": {kind: self.counts[kind] for kind in ERROR_KINDS},
            "typical": [
                dict(zip(("kind", "gold", "marked"), habit, strict=True))
                | {"count": count, "example": self.examples[habit]}
                for habit, count in self.habits.most_common(TYPICAL)
            ],
            "pace": {
                "median_seconds": median(self.tenths.elements()) / 10 if self.tenths else None,
                "tokens_per_minute": share(60 * self.counts["timed tokens"], self.seconds),
                "hours": self.seconds / 3600,
            },
        }


def _rates(counts: Counter[str]) -> dict[str, Any]:
    scores = rates(counts["right"], counts["marked"], counts["gold"])
    return scores | {"documents": counts["documents"]}
