"""Predicted spans against gold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from tagging.alignment import TokenIndex
from tagging.gold import Kind
from tagging.metrics.matching import Cell, Difference, example, match, token_tags
from tagging.metrics.rates import Documents, interval, rates, resampled_f1, share
from tagging.records import Record
from tagging.schemes import OUTSIDE
from tagging.spans import Span, cover

ERROR_KINDS = ("boundary", "label", "missed", "spurious")
EXAMPLES = 25  # kept of each kind of error


def score(
    pairs: Iterable[tuple[Record, Sequence[Span]]], *, seen: Iterable[Record] | None = None
) -> dict[str, Any]:
    """Each tokenized record's gold against the spans predicted for it.

    `seen` is the training data, to tell seen entities and words from unseen ones.
    """
    tally = Scores(seen)
    for record, predicted in pairs:
        tally.add(record, predicted)
    return tally.report()


def compare(triples: Iterable[tuple[Record, Sequence[Span], Sequence[Span]]]) -> dict[str, Any]:
    """Two systems on the same records: how far the second's F1 is above the first's."""
    documents = Documents()
    for record, *systems in triples:
        row: list[int] = []  # for each system, its matches and the spans on both sides
        for spans in systems:
            gold, predicted = scorable(record, spans)
            same, differences = match(gold, predicted)
            row += len(same), 2 * len(same) + sum(len(a) + len(b) for a, b in differences)
        documents[tuple(row)] += 1
    totals = [sum(row[at] * times for row, times in documents.items()) for at in range(4)]
    first, second = share(2 * totals[0], totals[1]), share(2 * totals[2], totals[3])
    samples = resampled_f1(documents)
    gains = None if samples is None else samples[:, 1] - samples[:, 0]
    return {
        "documents": documents.total(),
        "first": first,
        "second": second,
        "difference": None if first is None or second is None else second - first,
        "interval": interval(gains),
        "second_better": None if gains is None else float((gains > 0).mean()),
    }


def scorable(record: Record, predicted: Sequence[Span]) -> tuple[list[Span], list[Span]]:
    """The known gold, and the predictions that it can call right or wrong."""
    assert record.spans is not None, "a record without gold cannot be scored"
    gold = [s for s in record.spans if not s.unknown and s.label not in record.unasked]
    predicted = [s for s in predicted if not s.unknown and s.label not in record.unasked]
    if record.token_tags:
        tagged = _covered(record.text, gold)
        predicted = [span for span in predicted if 1 in tagged[span.start : span.end]]
    elif unknown := [span for span in record.spans if span.unknown]:
        hidden = _covered(record.text, unknown)
        right = {(span.start, span.end, span.label) for span in gold}
        predicted = [
            span
            for span in predicted
            if 1 not in hidden[span.start : span.end] or (span.start, span.end, span.label) in right
        ]
    return gold, predicted


def _covered(text: str, spans: Iterable[Span]) -> bytearray:
    covered = bytearray(len(text))
    for span in spans:
        cover(covered, span.start, span.end)
    return covered


def errors(differences: Iterable[Difference]) -> Iterator[tuple[str, Difference]]:
    """Each difference between gold and predictions, under the name of its kind of error."""
    for difference in differences:
        gold, predicted = difference
        if gold and predicted:
            yield "boundary" if difference.kind is Kind.BOUNDARY else "label", difference
        else:
            yield from (("missed", Difference([span], [])) for span in gold)
            yield from (("spurious", Difference([], [span])) for span in predicted)


class Scores:
    """The running counts behind `score`."""

    def __init__(self, seen: Iterable[Record] | None = None) -> None:
        self.documents = Documents()
        self.confusion: Counter[Cell] = Counter()
        self.near: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.examples: dict[str, list[dict[str, Any]]] = {kind: [] for kind in ERROR_KINDS}
        self.masked = 0
        self.tokens: Counter[tuple[bool, bool]] = Counter()  # by (seen, right)
        self.entities: dict[bool, Counter[str]] = defaultdict(Counter)  # by seen
        self.knows_training = seen is not None
        self.seen_words: set[str] = set()
        self.seen_phrases: set[str] = set()
        for record in seen or ():
            self.seen_words.update(record.words())
            known = (span for span in record.spans or () if not span.unknown)
            self.seen_phrases.update(record.text[span.start : span.end] for span in known)

    def add(self, record: Record, spans: Sequence[Span]) -> None:
        gold, predicted = scorable(record, spans)
        self.masked += len(spans) - len(predicted)
        same, differences = match(gold, predicted)
        sides = {
            "right": [span for span, _ in same],
            "missed": [span for each in differences for span in each.first],
            "wrong": [span for each in differences for span in each.second],
        }
        self.documents[len(same), len(same) + sum(map(len, sides.values()))] += 1
        self.confusion.update((span.label, span.label) for span in sides["right"])
        for kind, error in errors(differences):
            self.confusion.update(error.cells())
            found, right = error.near_misses()
            self.near.update(found=found, right=right)
            self.errors[kind] += 1
            if len(self.examples[kind]) < EXAMPLES:
                shown = example(record, gold=error.first, predicted=error.second)
                self.examples[kind].append(shown)
        for side, members in sides.items():
            for span in members:
                self.entities[record.text[span.start : span.end] in self.seen_phrases][side] += 1
        self._add_tokens(record, gold, predicted)

    def _add_tokens(self, record: Record, gold: list[Span], predicted: list[Span]) -> None:
        index = TokenIndex(record.tokens or ())
        expected, found = token_tags(index, gold), token_tags(index, predicted)
        unknown = token_tags(index, [span for span in record.spans or () if span.unknown])
        for word, tag, guess, hidden in zip(record.words(), expected, found, unknown, strict=True):
            surely_outside = hidden is OUTSIDE and not record.token_tags
            if tag is not OUTSIDE or surely_outside:
                self.tokens[word in self.seen_words, tag == guess] += 1

    def report(self) -> dict[str, Any]:
        gold: Counter[str | None] = Counter()
        predicted: Counter[str | None] = Counter()
        for (expected, found), count in self.confusion.items():
            gold[expected] += count
            predicted[found] += count
        labels = {
            name: rates(self.confusion[name, name], predicted[name], gold[name])
            for name in sorted(name for name in gold | predicted if name)
        }
        right, guesses, support = (
            sum(row[key] for row in labels.values()) for key in ("correct", "predicted", "support")
        )
        spread = interval(resampled_f1(self.documents))
        return {
            "documents": self.documents.total(),
            "entities": rates(right, guesses, support) | {"interval": spread},
            "macro": {
                key: fmean(row[key] for row in labels.values()) if labels else None
                for key in ("precision", "recall", "f1")
            },
            "labels": labels,
            "overlap": rates(
                right + self.near["right"], guesses, support, right + self.near["found"]
            ),
            "tokens": self._accuracy(True, False),
            "seen": self._familiar(True),
            "unseen": self._familiar(False),
            "errors": {
                kind: {"count": self.errors[kind], "examples": self.examples[kind]}
                for kind in ERROR_KINDS
            },
            "confusion": [
                {"gold": expected, "predicted": found, "count": count}
                for (expected, found), count in self.confusion.most_common()
            ],
            "masked": self.masked,
        }

    def _accuracy(self, *seen: bool) -> dict[str, Any]:
        right, wrong = (sum(self.tokens[each, hit] for each in seen) for hit in (True, False))
        return {"accuracy": share(right, right + wrong), "count": right + wrong}

    def _familiar(self, seen: bool) -> dict[str, Any] | None:
        if not self.knows_training:
            return None
        right, wrong, missed = (self.entities[seen][key] for key in ("right", "wrong", "missed"))
        return {
            "entities": rates(right, right + wrong, right + missed),
            "tokens": self._accuracy(seen),
        }
