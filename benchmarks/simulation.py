"""A simulated adjudicator and simulated annotators, who both know the experts' gold."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tagging import gold
from tagging.alignment import TokenIndex
from tagging.metrics.matching import token_tags
from tagging.proposals import Proposal, Proposals
from tagging.records import Record, Work
from tagging.schemes import OUTSIDE, decode
from tagging.spans import Ranged, Span, overlaps


class Adjudication:
    """Annotated records of a flat layer, with the decisions made on them so far."""

    def __init__(self, records: Sequence[Record], experts: Sequence[Record]) -> None:
        self.records = list(records)
        self.experts = experts
        self.outcomes = [_settle(record) for record in records]
        self.voted = [majority_vote(record) for record in records]
        self.decisions = 0

    def answer(self, at: int, place: Ranged) -> list[Span]:
        return sorted(span for span in self.experts[at].spans or () if overlaps(span, place))

    def decide(self, at: int, place: Ranged) -> None:
        """Answer with the experts' spans, unless another decision has settled the conflict."""
        record, outcome = self.records[at], self.outcomes[at]
        for dispute in outcome.disputes:
            if (dispute.start, dispute.end) == (place.start, place.end):
                answer = self.answer(at, dispute)
                ruling = gold.rule(answer, instead_of=dispute.spans, outcome=outcome, overlap=False)
                self.records[at] = replace(record, decisions=[*record.decisions, ruling])
                self.outcomes[at] = _settle(self.records[at])
                self.decisions += 1

    def follow(self, proposals: Proposals, count: int) -> None:
        """Decide the head of the queue."""
        target = self.decisions + count
        for proposal in sorted(proposals.open, key=lambda proposal: proposal.priority):
            if self.decisions < target:
                self.decide(proposal.record, proposal)

    def is_right(self, proposal: Proposal) -> bool:
        return list(proposal.spans) == self.answer(proposal.record, proposal)

    def f1(self, proposals: Iterable[Proposal]) -> float:
        """Of the gold so far and the proposals, against the experts."""
        found = [set(outcome.gold) for outcome in self.outcomes]
        for proposal in proposals:
            found[proposal.record].update(proposal.spans)
        right = sum(len(s.intersection(e.spans)) for s, e in zip(found, self.experts, strict=True))
        return 2 * right / (sum(map(len, found)) + sum(len(e.spans) for e in self.experts))

    def majority(self) -> list[Proposal]:
        """Majority vote as proposals, whose priority is the share of the most chosen reading."""
        proposals = []
        for at, (record, outcome) in enumerate(zip(self.records, self.outcomes, strict=True)):
            for dispute in outcome.disputes:
                spans = tuple(span for span in self.voted[at] if overlaps(span, dispute))
                share = len(dispute.readings[0].by) / len(record.annotations)
                proposals.append(Proposal(at, dispute.start, dispute.end, spans, share, share))
        return proposals


def _settle(record: Record) -> gold.Outcome:
    marks = {work.annotator: work.spans for work in record.annotations}
    return gold.settle(marks, rulings=record.decisions)


def majority_vote(record: Record) -> list[Span]:
    """On each token's BIO tag. A tie goes to O, or else to the first tag in the alphabet."""
    index = TokenIndex(record.tokens)
    tags = []
    for column in zip(*(token_tags(index, work.spans) for work in record.annotations), strict=True):
        votes = Counter(column)
        tags.append(min(votes, key=lambda tag: (-votes[tag], tag != OUTSIDE, tag)))
    return [Span(index.starts[a], index.ends[b - 1], label) for a, b, label in decode(tags)]


def annotate(experts: Sequence[Record], error_rates: Sequence[float], seed: int) -> list[Record]:
    """The records as marked by one annotator for each rate.

    At that rate a span is missed, has an edge moved by a token, or gets another label; and at a
    quarter of it a span is joined by a spurious one somewhere in the document.
    """
    rng = random.Random(seed)
    labels = sorted({span.label for record in experts for span in record.spans})
    return [
        replace(
            record,
            spans=None,
            annotations=[
                Work(f"simulated-{at}", with_errors(record, labels, rng, rate, rate / 4))
                for at, rate in enumerate(error_rates)
            ],
        )
        for record in experts
    ]


def with_errors(
    record: Record, labels: list[str], rng: random.Random, rate: float, spurious_rate: float
) -> list[Span]:
    index, size = TokenIndex(record.tokens), len(record.tokens)
    faults = ["missed", "boundary", *(["label"] if len(labels) > 1 else [])]
    drawn, spurious = [], []
    for span in record.spans:
        first, after = index.touching(span.start, span.end)
        label = span.label
        fault = rng.choice(faults) if rng.random() < rate else None
        if fault == "boundary":
            moves = [(first - 1, after), (first + 1, after), (first, after - 1), (first, after + 1)]
            first, after = rng.choice([(a, b) for a, b in moves if 0 <= a < b <= size] or moves[:1])
        elif fault == "label":
            label = rng.choice([other for other in labels if other != label])
        if fault != "missed":
            drawn.append((max(first, 0), after, label))
        if rng.random() < spurious_rate:
            start = rng.randrange(size)
            spurious.append((start, min(size, start + rng.randint(1, 2)), rng.choice(labels)))
    spans: list[Span] = []
    for first, after, label in drawn + spurious:
        span = Span(index.starts[first], index.ends[after - 1], label)
        if not any(overlaps(span, other) for other in spans):
            spans.append(span)
    return sorted(spans)


def plant_errors(experts: Sequence[Record], rate: float, seed: int) -> list[Record]:
    """The records with that share of their gold spans spoilt, and no spurious span added."""
    rng = random.Random(seed)
    labels = sorted({span.label for record in experts for span in record.spans})
    return [replace(each, spans=with_errors(each, labels, rng, rate, 0)) for each in experts]
