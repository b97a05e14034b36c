"""Cards: all that the queue screen shows of one question, so that it is drawn with no request.

A question is most often a conflict. Any other source of them can use the screen, by answering a
`hands.Wish` with a `Hand` of cards whose `url` takes a decision.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from annotation.domain.adjudicating import surroundings
from annotation.domain.adjudicating.surroundings import Context, Surroundings
from annotation.models import Decision, Layer, User
from annotation.models.gold import PHRASE_LENGTH
from tagging.gold import Reading
from tagging.spans import Span, overlaps

PRECEDENTS = 200  # the latest decisions on a phrase that are counted


@dataclass(frozen=True)
class Question:
    id: int
    task_id: int
    start: int
    end: int
    kind: str
    readings: Sequence[Reading]  # `by` holds users' ids; a reading by nobody is the present gold
    proposal: Sequence[Span]
    confidence: float
    signature: str  # sent back with the decision, which must be refused if it is no longer so
    url: str  # under /api/v1/, to PUT the decision to
    later: str = ""  # to POST to when it is left for later
    note: str = ""  # why it is asked
    alike: int = 0  # how many other open conflicts have this phrase and these readings


class Choice(msgspec.Struct):
    spans: Sequence[Span]
    annotators: list[str]
    proposed: bool
    gold: bool  # it is the gold now
    tagger: bool  # the tagger suggests the same
    comments: list[tuple[str, str]]  # who, and what


class Precedent(msgspec.Struct):
    """An answer that the same phrase was given before, moved to this place."""

    spans: Sequence[Span]
    times: int


class Card(msgspec.Struct):
    id: int
    task: int
    document: str
    group: str
    time: str | None
    start: int
    end: int
    kind: str
    signature: str
    url: str
    later: str
    note: str
    confidence: float
    alike: int
    context: Context
    choices: list[Choice]  # the proposal first
    flags: list[tuple[str, str]]  # annotators' notes on the document: who, and what
    precedents: list[Precedent]


class LastStep(msgspec.Struct):
    """The person's latest decision here, for undoing it after the page has been left."""

    step: int
    id: int
    phrase: str
    spans: list[Span]


class Hand(msgspec.Struct):
    """The next few cards, and how the whole queue stands."""

    cards: list[Card]
    open: int
    settled: int
    matching: int | None = None  # open ones that pass the filters, counted only if no card is dealt
    checked: bool = False  # whether enough decisions have tested the confidence
    expected_wrong: float | None = None
    last: LastStep | None = None


def of(layer: Layer, questions: Sequence[Question]) -> list[Card]:
    found = surroundings.of(layer, [(question.task_id, question) for question in questions])
    questions = [each for each in questions if each.task_id in found]  # not erased meanwhile
    names = names_in(reading for question in questions for reading in question.readings)
    phrases = [found[each.task_id].document.text[each.start : each.end] for each in questions]
    answers = _answers_to(layer, set(phrases))
    cards = []
    for question, phrase in zip(questions, phrases, strict=True):
        there, earlier = found[question.task_id], answers[phrase].most_common(4)
        document = there.document
        offered = {span for reading in question.readings for span in reading.spans}
        cards.append(
            Card(
                id=question.id,
                task=question.task_id,
                document=document.external_id,
                group=document.group,
                time=document.time or None,
                start=question.start,
                end=question.end,
                kind=question.kind,
                signature=question.signature,
                url=question.url,
                later=question.later,
                note=question.note,
                confidence=question.confidence,
                alike=question.alike,
                context=there.context(question, without=offered),
                choices=_choices(question, there, names),
                flags=[(each.annotator, each.note) for each in there.remarks if each.note],
                precedents=[Precedent(moved(spans, question.start), n) for spans, n in earlier],
            )
        )
    return cards


def names_in(readings: Iterable[Reading]) -> dict[str, str]:
    """The names of those who chose the readings, by their ids."""
    ids = {pk for reading in readings for pk in reading.by}
    users = User.objects.filter(id__in=ids).values_list("id", "username")
    return {str(pk): name for pk, name in users}


def moved(spans: Iterable[Span], by: int) -> tuple[Span, ...]:
    return tuple(replace(span, start=span.start + by, end=span.end + by) for span in spans)


def _choices(question: Question, there: Surroundings, names: dict[str, str]) -> list[Choice]:
    proposal = tuple(sorted(question.proposal))
    readings = sorted(question.readings, key=lambda reading: reading.spans != proposal)
    is_new = not readings or readings[0].spans != proposal
    suggested = sorted(span.bare() for span in there.suggestions if overlaps(span, question))
    comments = [
        (each.annotator, span.comment)
        for each in there.remarks
        for span in each.commented
        if overlaps(span, question)
    ]
    if is_new:
        readings.insert(0, Reading(proposal, ()))
    choices = []
    for at, reading in enumerate(readings):
        who = [names[pk] for pk in reading.by]
        choices.append(
            Choice(
                spans=reading.spans,
                annotators=who,
                proposed=at == 0,
                gold=not who and not (is_new and at == 0),
                tagger=bool(suggested) and _marks(suggested) == _marks(reading.spans),
                comments=[comment for comment in comments if comment[0] in who],
            )
        )
    return choices


def _marks(spans: Iterable[Span]) -> list[tuple[int, int, str | None]]:
    return [(span.start, span.end, span.label) for span in spans]


def _answers_to(layer: Layer, phrases: Collection[str]) -> dict[str, Counter[tuple[Span, ...]]]:
    """How people have settled conflicts over each phrase, with offsets from its start."""
    closed = layer.conflicts.filter(open=False).order_by("-id")
    decided = Decision.objects.filter(undone=False, bulk=False).values_list(
        "id", "conflict_id", "conflict__phrase", "conflict__start", "spans"
    )
    parts = [
        decided.filter(conflict__in=closed.filter(phrase=phrase)[:PRECEDENTS])
        for phrase in phrases
        if len(phrase) < PHRASE_LENGTH
    ]
    rows = sorted(decided.none().union(*parts, all=True))
    last = {pk: (phrase, start, packed) for _, pk, phrase, start, packed in rows}
    answers: dict[str, Counter[tuple[Span, ...]]] = defaultdict(Counter)
    for phrase, start, packed in last.values():
        spans = layer.label_set.unpack(packed)
        if all(start <= span.start and span.end <= start + len(phrase) for span in spans):
            answers[phrase][moved(spans, -start)] += 1
    return answers
