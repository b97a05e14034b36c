"""Simulated annotators, each with habits of their own, and an adjudicator who knows the truth."""

from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from annotation.demo import wording
from tagging.gold import rule, settle
from tagging.records import Record, Ruling, Work
from tagging.spans import Span, overlaps

ADJUDICATOR = "simulated-judge"


@dataclass(frozen=True)
class Annotator:
    """How often each slip happens, where the note gives the chance."""

    name: str
    misses: float = 0.02
    keeps_titles: float = 0.05
    keeps_on: float = 0.01
    surname_only: float = 0.0
    drops_currency: float = 0.02
    guesses_dates: float = 0.05
    seconds_a_span: float = 4.0

    def annotate(self, record: Record, random: Random) -> Work:
        seen = [span for span in record.spans or () if random.random() >= self.misses]
        spans = [self._mark(record, span, random) for span in seen]
        seconds = (4 + self.seconds_a_span * len(spans)) * random.uniform(0.7, 1.4)
        return Work(self.name, spans, seconds=round(seconds, 1))

    def _mark(self, record: Record, span: Span, random: Random) -> Span:
        before, quote = record.text[: span.start], record.text[span.start : span.end]
        previous = before.rstrip().rpartition(" ")[2].rpartition("\n")[2]
        wider = replace(span, start=max(span.start - len(previous) - 1, 0))
        chance = random.random()
        if previous in wording.TITLES and chance < self.keeps_titles:
            return wider
        if span.label == "PERSON" and chance < self.surname_only:
            comment = "Is the surname enough?" if chance < self.surname_only / 4 else ""
            return replace(span, start=span.start + quote.index(" ") + 1, comment=comment)
        if span.label == "DATE" and previous in ("on", "by") and chance < self.keeps_on:
            return wider
        if span.value_unknown and "/" in quote and chance < self.guesses_dates:
            day, month = quote.split("/")
            return replace(span, value=f"2026-{month}-{day}", value_unknown=False)
        if span.label == "AMOUNT" and chance < self.drops_currency:
            return replace(span, start=span.start + 1)
        if quote in wording.AMBIGUOUS_PLACES and chance < 0.3:
            return replace(span, label="PERSON") if chance < 0.15 else replace(span, unknown=True)
        return span


ANNOTATORS = [
    Annotator("simulated-a", keeps_titles=0.7, guesses_dates=0.6, seconds_a_span=3.5),
    Annotator("simulated-b", seconds_a_span=5),
    Annotator("simulated-c", misses=0.08, keeps_on=0.15, surname_only=0.12, seconds_a_span=2.5),
]


def work_on(record: Record, random: Random, *, annotators: int, settled: bool) -> Record:
    """The note as the simulated team leaves it, without the truth that it was written with."""
    work = [each.annotate(record, random) for each in random.sample(ANNOTATORS, annotators)]
    decisions = _adjudicate(record, work, random) if settled else []
    return replace(record, spans=None, annotations=work, decisions=decisions)


def _adjudicate(record: Record, work: list[Work], random: Random) -> list[Ruling]:
    outcome = settle({each.annotator: each.spans for each in work})
    rulings = []
    for dispute in outcome.disputes:
        answer = [span for span in record.spans or () if overlaps(span, dispute)]
        if dispute.kind == "unsure" and random.random() < 0.3:
            answer = [Span(dispute.start, dispute.end, None, unknown=True)]
        made = rule(answer, instead_of=dispute.spans, outcome=outcome, overlap=False)
        rulings.append(replace(made, by=ADJUDICATOR))
    return rulings
