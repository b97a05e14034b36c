"""How far annotators agree: exact-span F1 pooled over pairs, then measures corrected for chance."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, compress
from operator import attrgetter
from statistics import fmean
from typing import Any, TypeVar

from tagging.alignment import TokenIndex
from tagging.gold import Kind
from tagging.metrics import chance, unitizing
from tagging.metrics.matching import Cell, Difference, example, match, token_tags
from tagging.metrics.rates import Documents, interval, resampled_f1, share
from tagging.records import Record, Work
from tagging.schemes import OUTSIDE
from tagging.spans import Span

AGREED = "agreed"  # in place of a kind of disagreement
Slice = TypeVar("Slice", bound=Hashable)
Pair = tuple[str, str]

_value = attrgetter("value", "value_unknown", "attributes")
_NO_VALUE = _value(Span(0, 1, "any"))


def agreement(records: Iterable[Record]) -> dict[str, Any]:
    """The agreement on tokenized records. Only those with two submitted annotations count."""
    return agreement_by_slice((record, ()) for record in records)[0]


def agreement_by_slice(
    records: Iterable[tuple[Record, Collection[Slice]]],
) -> tuple[dict[str, Any], dict[Slice, dict[str, Any]]]:
    """The agreement overall and in each slice, given each record with the slices that hold it."""
    # Each record is counted once, with the others that are in just the same slices.
    parts: dict[frozenset[Slice], Agreement] = defaultdict(Agreement)
    for record, names in records:
        parts[frozenset(names)].add(record)
    whole = Agreement()
    slices: dict[Slice, Agreement] = defaultdict(Agreement)
    for names, part in parts.items():
        for tally in (whole, *(slices[name] for name in names)):
            tally.absorb(part)
    return whole.report(), {name: tally.report() for name, tally in slices.items()}


def examples(
    record: Record,
    *,
    label: str | None = None,
    pair: Collection[str] | None = None,
    kind: str | None = None,
    cell: Cell | None = None,
) -> Iterator[dict[str, Any]]:
    """The disagreements in one record that lie behind a number.

    The kind "agreed", or a cell on the diagonal, gives the spans that a pair agrees on.
    One name as the `pair` gives all of that annotator's.
    """
    works = _works(record)

    @cache
    def between(ours: int, theirs: int) -> list[dict[str, Any]]:
        same, differences = _match(works[ours], works[theirs])
        found: list[tuple[str, Difference]] = [(each.kind, each) for each in differences]
        for first, second in same:
            if _value(first) != _value(second):
                found.append((Kind.VALUE, Difference([first], [second])))
            elif kind == AGREED or cell:
                found.append((AGREED, Difference([first], [second])))
        return [
            {"kind": str(name), **example(record, a_spans=each.first, b_spans=each.second)}
            for name, each in found
            if kind in (None, name)
            and (label is None or any(s.label == label for side in each for s in side))
            and (cell is None or _falls_in(cell, name, each))
        ]

    for a, b, readings in _pairs(works):
        if set(pair or ()) <= {a, b}:
            yield from ({"a": a, "b": b, **each} for each in between(*readings))


class Agreement:
    """The running counts behind `agreement`. Their size does not grow with the documents'."""

    def __init__(self) -> None:
        self.documents = Documents()
        self.pairs: dict[Pair, Counter[str]] = defaultdict(Counter)
        self.agreed: Counter[str | None] = Counter()
        self.confusion: Counter[Cell] = Counter()
        self.kinds: Counter[Kind] = Counter()
        self.counts: Counter[str] = Counter()
        self.tables: dict[tuple[str, str, int], chance.Table] = defaultdict(Counter)
        self.unitizing = unitizing.Unitizing()

    def add(self, record: Record) -> None:
        works = _works(record)
        if len(works) < 2:
            return
        pairs = _pairs(works)
        counted = {
            (ours, theirs): self._add_spans(works[ours], works[theirs], times)
            for (ours, theirs), times in Counter(readings for *_, readings in pairs).items()
        }
        matches = spans = 0
        for a, b, readings in pairs:
            same, apart = counted[readings]
            pair = self.pairs[a, b]
            pair["documents"] += 1
            pair["matches"] += same
            pair["spans"] += 2 * same + apart
            matches += same
            spans += 2 * same + apart
        self.documents[matches, spans] += 1
        self._add_tokens(record, works)

    def _add_spans(self, a: Work, b: Work, times: int) -> tuple[int, int]:
        same, differences = _match(a, b)
        for ours, theirs in same:
            self.agreed[ours.label] += times
            if _value(ours) != _value(theirs):
                self.kinds[Kind.VALUE] += times
            elif _value(ours) != _NO_VALUE:
                self.counts["same values"] += times
        apart = 0
        for difference in differences:
            kind = difference.kind
            self.kinds[kind] += times
            if kind is not Kind.UNSURE:
                apart += len(difference.first) + len(difference.second)
                for cell in difference.cells():
                    self.confusion[cell] += times
                if kind is not Kind.MISSED:
                    self.counts["near"] += times * sum(difference.near_misses())
        return len(same), apart

    def _add_tokens(self, record: Record, works: Sequence[Work]) -> None:
        """These measures weigh all annotators at once, so what one could not judge, none does."""
        assert record.tokens is not None, "the record must be tokenized first"
        index = TokenIndex(record.tokens)
        unasked = {label for work in works for label in work.unasked}
        marks = [_without(work.spans, unasked) for work in works]
        tags = [token_tags(index, spans) for spans in marks]
        if unsure := [span for spans in marks for span in spans if span.unknown]:
            sure = [tag is OUTSIDE for tag in token_tags(index, unsure)]
            tags = [list(compress(each, sure)) for each in tags]
            marks = [
                [span for span in spans if all(sure[slice(*index.touching(span.start, span.end))])]
                for spans in ([span for span in spans if not span.unknown] for spans in marks)
            ]
        tokens = Counter(zip(*tags, strict=True)).items()  # most are tagged like many others
        for (ours, a), (theirs, b) in combinations(enumerate(works), 2):
            table = self.tables[a.annotator, b.annotator, len(works)]
            for given, count in tokens:
                table[given[ours], given[theirs]] += count
        if not record.token_tags:  # there the units are given, not chosen
            self.unitizing.add(len(record.text), marks)

    def absorb(self, other: "Agreement") -> None:
        for name in ("documents", "agreed", "confusion", "kinds", "counts"):
            getattr(self, name).update(getattr(other, name))
        for pair, counts in other.pairs.items():
            self.pairs[pair].update(counts)
        for key, table in other.tables.items():
            self.tables[key].update(table)
        self.unitizing.absorb(other.unitizing)

    def report(self) -> dict[str, Any]:
        tables: dict[Pair, chance.Table] = defaultdict(Counter)
        for (a, b, _), table in self.tables.items():
            tables[a, b].update(table)
        pairs: list[dict[str, Any]] = [
            {
                "a": a,
                "b": b,
                "documents": counts["documents"],
                "span_f1": share(2 * counts["matches"], counts["spans"]),
                "token_kappa": chance.cohen([tables[a, b]]),
            }
            for (a, b), counts in sorted(self.pairs.items())
        ]
        scores = [pair["span_f1"] for pair in pairs if pair["span_f1"] is not None]
        confusion: Counter[Cell] = Counter({(name, name): n for name, n in self.agreed.items()})
        for cell, count in self.confusion.items():
            confusion[_unordered(cell)] += count
        marked: Counter[str | None] = Counter()
        for cell, count in confusion.items():
            for label in filter(None, cell):
                marked[label] += count
        units = self.unitizing.disagreement()
        valued = self.counts["same values"] + self.kinds[Kind.VALUE]
        return {
            "documents": self.documents.total(),
            "span_f1": share(2 * self.agreed.total(), marked.total()),
            "span_f1_interval": interval(resampled_f1(self.documents)),
            "mean_pair_f1": fmean(scores) if scores else None,
            "overlap_f1": share(2 * self.agreed.total() + self.counts["near"], marked.total()),
            "labels": {
                label: {
                    "span_f1": 2 * self.agreed[label] / marked[label],
                    "spans": marked[label],
                    "unitizing_alpha": unitizing.alpha([units[label]] if label in units else []),
                }
                for label in sorted(filter(None, marked))
            },
            "pairs": pairs,
            "token_kappa": chance.cohen(tables.values()),
            "fleiss_kappa": chance.fleiss(self.tables),
            "token_alpha": chance.alpha(self.tables),
            "unitizing_alpha": unitizing.alpha(list(units.values())),
            "values": {"agreement": share(self.counts["same values"], valued), "compared": valued},
            "kinds": {
                kind.value: {
                    "count": self.kinds[kind],
                    "share": share(self.kinds[kind], self.kinds.total()),
                }
                for kind in Kind
            },
            "confusion": [
                {"a": a, "b": b, "count": count} for (a, b), count in confusion.most_common()
            ],
        }


def _works(record: Record) -> list[Work]:
    return sorted(record.submitted(), key=attrgetter("annotator"))


def _pairs(works: Sequence[Work]) -> list[tuple[str, str, tuple[int, int]]]:
    """Each two names, with the places of the first works that are the same as theirs.

    Of many annotators most mark a short text alike, and two readings are compared only once.
    """
    readings = [(work.spans, work.unasked) for work in works]
    firsts = [(work.annotator, readings.index((work.spans, work.unasked))) for work in works]
    return [(a, b, (ours, theirs)) for (a, ours), (b, theirs) in combinations(firsts, 2)]


def _falls_in(cell: Cell, kind: str, difference: Difference) -> bool:
    return kind != Kind.UNSURE and _unordered(cell) in map(_unordered, difference.cells())


def _match(a: Work, b: Work) -> tuple[list[tuple[Span, Span]], list[Difference]]:
    unasked = a.unasked + b.unasked
    return match(_without(a.spans, unasked), _without(b.spans, unasked))


def _without(spans: list[Span], labels: Collection[str]) -> list[Span]:
    return [span for span in spans if span.label not in labels] if labels else spans


def _unordered(cell: Cell) -> Cell:
    a, b = cell
    return (b, a) if a is None or (b is not None and b < a) else (a, b)
