"""Proposals: the likeliest answer to each open conflict. Import late: this needs NumPy and SciPy.

`sites` and `table` lay the records out, `aggregation` weighs the annotators and the wording with no
decision, `ranker` corrects that from decisions, and `calibration` tests it on them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np

from tagging.proposals.aggregation import Aggregation
from tagging.proposals.calibration import best_readings, calibrated
from tagging.proposals.order import lot, priorities, spot_checks
from tagging.proposals.ranker import Ranker
from tagging.proposals.sites import Document, Role, joined, survey
from tagging.proposals.table import Table
from tagging.proposals.values import Values
from tagging.records import Record
from tagging.spans import Span

__all__ = ["CHECKED_AFTER", "Proposal", "Proposals", "propose"]

CHECKED_AFTER = 150  # decisions
MOST_TAUGHT = 10_000  # beyond so many decisions, a sample of them teaches
UNMODELLED = 0.5  # the confidence where a late annotation contests a decision


class Proposal(NamedTuple):
    record: int  # its place among the records given
    start: int
    end: int
    spans: tuple[Span, ...]  # none means "no entity"
    confidence: float  # that an adjudicator would give exactly these spans
    priority: float  # from 0 up to 1; ask the lowest first


@dataclass(frozen=True)
class Proposals:
    open: list[Proposal]  # one for each dispute of `gold.settle`, in order
    taught: int  # the decided conflicts that there are to learn from

    @property
    def expected_wrong(self) -> float:
        return sum(1 - proposal.confidence for proposal in self.open)

    @property
    def checked(self) -> bool:
        """Whether enough decisions have tested the confidence for it to be relied on."""
        return self.taught >= CHECKED_AFTER


class _Guess(NamedTuple):
    spans: list[Span]
    confidence: float
    phrase: int


def propose(records: Iterable[Record], *, overlap: bool) -> Proposals:
    """Proposals for one layer's tokenized records. Those with no open conflict teach too."""
    surveyed = {at: each for at, each in enumerate(map(survey, records)) if each.annotators}
    documents = [each for each in surveyed.values() if each.sites]
    taught = sum(site.role is Role.DECIDED for each in documents for site in each.sites)
    if not any(each.questions for each in surveyed.values()):
        return Proposals([], taught)
    guesses = iter(_guesses(documents, overlap=overlap))
    places, answers = [], []
    for at, document in surveyed.items():
        asked = (site for site in document.sites if site.role is Role.OPEN)
        for question in document.questions:
            sites = list(islice(asked, question.sites))
            parts = [next(guesses) for _ in sites]
            parts = parts or [_Guess(list(question.standing), UNMODELLED, 0)]
            spans = joined([span for part in parts for span in part.spans], sites)
            places.append((at, question.start, question.end, spans))
            answers.append(
                (
                    prod(part.confidence for part in parts),
                    parts[0].phrase,
                    at,
                    lot(document.record.text, question.start),
                )
            )
    confidence, phrase, record, lots = map(np.array, zip(*answers, strict=True))
    priority = priorities(1 - confidence, phrase, record, lots, taught=taught)
    rows = zip(places, confidence.tolist(), priority.tolist(), strict=True)
    return Proposals([Proposal(*place, sure, order) for place, sure, order in rows], taught)


def _guesses(documents: list[Document], *, overlap: bool) -> list[_Guess]:
    """One for each open site."""
    sites = [site for document in documents for site in document.sites]
    asked = [site for site in sites if site.role is Role.OPEN]
    if not asked or not any(
        s.label for site in sites for marks in site.marks.values() for s in marks
    ):
        return [_Guess([], 0.0, 0) for _ in asked]  # all is unsure, and there is no label to offer
    table = Table(documents, overlap=overlap)
    aggregation = Aggregation(table)
    taught = table.sites.role == Role.DECIDED
    taught[np.random.default_rng(0).permutation(np.flatnonzero(taught))[MOST_TAUGHT:]] = False
    ranker = Ranker(aggregation, taught)
    is_open = table.sites.role == Role.OPEN
    segments, rows = table.segments(is_open)
    chosen, chances = best_readings(segments, ranker.scores(taught=taught, rows=rows))
    lots = np.array([lot(each.record.text, s.start) for each in documents for s in each.sites])
    checks = taught.copy()
    checks[taught | is_open] = spot_checks(lots[taught | is_open], taught[taught | is_open])
    confidence = calibrated(chances, ranker, taught, checks).tolist()

    values = Values(sites)
    spans: list[list[Span]] = [[] for _ in asked]
    for at, bare in zip(segments.site[chosen].tolist(), table.spans(rows[chosen]), strict=True):
        span, chance = values.filled(asked[at], bare)
        spans[at].append(span)
        confidence[at] *= chance
    phrases = aggregation.wording.keys["phrase"][aggregation.leading[is_open]] + 1
    return list(map(_Guess, spans, confidence, phrases.tolist()))
