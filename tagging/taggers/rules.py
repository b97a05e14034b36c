"""Terms and patterns, uploaded or gathered from gold. Of matches that overlap, the longest wins.

A rule's confidence is how often it was right in the gold, drawn towards a first guess.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.records import Record
from tagging.spans import Span, clusters, overlaps, trim, without_overlaps
from tagging.taggers.base import Progress, Tagger, has_token_tags
from tagging.taggers.patterns import Term, TextPattern, TokenPattern, compile_pattern
from tagging.taggers.phrases import VIEWS, Text, is_formulaic, key_of
from tagging.taggers.settings import Settings

UPLOADED_GUESS, GATHERED_GUESS = 0.9, 0.5
GUESS_WEIGHT = 2  # in matches


class Match(NamedTuple):
    start: int
    end: int
    label: str
    rule: str  # its view and key, or the number of its pattern


@dataclass(kw_only=True, eq=False, repr=False)
class RuleTagger(Tagger):
    phrases: dict[str, dict[str, str]]  # for each view, each key's label
    confidences: dict[str, float]  # of the rules that the gold has tested

    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        patterns = list(map(compile_pattern, settings.patterns))
        phrases = _gather(records)
        gathered = {f"{view}:{key}" for view in phrases for key in phrases[view]}
        for term in patterns:
            if isinstance(term, Term):
                view = "any case" if term.any_case else "exact"
                key = key_of(term.text.split(), view)
                phrases[view][key] = term.label
                gathered.discard(f"{view}:{key}")
        labels = {label for keys in phrases.values() for label in keys.values()}
        labels.update(pattern.label for pattern in patterns)
        if not labels:
            raise InputError("There are no rules yet. Upload patterns, or finish some tasks first.")

        confidences = dict.fromkeys(gathered, GATHERED_GUESS)
        untested = cls(
            settings=settings,
            labels=sorted(labels),
            token_tags=has_token_tags(records, settings),
            phrases=phrases,
            confidences={},
        )
        tried, right = untested._trials(records)
        for rule, count in tried.items():
            guess = GATHERED_GUESS if rule in gathered else UPLOADED_GUESS
            confidences[rule] = (right[rule] + GUESS_WEIGHT * guess) / (count + GUESS_WEIGHT)
            if rule in gathered and confidences[rule] < GATHERED_GUESS:
                view, _, key = rule.partition(":")
                del phrases[view][key], confidences[rule]
        return replace(untested, confidences=confidences)

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        return [self._choose(record) for record in records]

    def _choose(self, record: Record) -> list[Span]:
        found = [
            Span(start, end, label, confidence=round(self.confidences.get(rule, UPLOADED_GUESS), 4))
            for start, end, label, rule in self._matches(record)
        ]
        found.sort(key=lambda span: (span.end - span.start, span.confidence), reverse=True)
        return sorted(without_overlaps(found))

    def _matches(self, record: Record) -> Iterator[Match]:
        tokens, words = record.tokens or [], record.words()
        whole = set(tokens) if self.token_tags else None
        for match in self._all_matches(record, words):
            if whole is None or (match.start, match.end) in whole:
                yield match

    def _all_matches(self, record: Record, words: list[str]) -> Iterator[Match]:
        tokens = record.tokens or []
        for view, keys in self._sorted_keys.items():
            for first, after, key in Text(words, tokens, view).find(keys):
                label = self.phrases[view][key]
                yield Match(tokens[first][0], tokens[after - 1][1], label, f"{view}:{key}")
        for rule, pattern in self._patterns.items():
            if isinstance(pattern, TokenPattern):
                for first, after in pattern.matches(words):
                    yield Match(tokens[first][0], tokens[after - 1][1], pattern.label, rule)
            else:
                for start, end in pattern.matches(record.text):
                    if span := trim(record.text, Span(start, end, pattern.label)):
                        yield Match(span.start, span.end, pattern.label, rule)

    def _trials(self, records: Sequence[Record]) -> tuple[Counter[str], Counter[str]]:
        """How often each rule matched where the gold can judge it, and how often it was right."""
        tried: Counter[str] = Counter()
        right: Counter[str] = Counter()
        for record in records:
            gold = {(s.start, s.end, s.label) for s in record.spans or () if not s.unknown}
            ranges = {(start, end) for start, end, _ in gold}
            mixed: list[Span | Match] = [*(record.spans or ()), *self._matches(record)]
            for group in clusters(mixed):
                near = [each for each in group if isinstance(each, Span)]
                for match in (each for each in group if isinstance(each, Match)):
                    if (match.start, match.end) in ranges or self._is_mistake(match, near, record):
                        tried[match.rule] += 1
                        right[match.rule] += (match.start, match.end, match.label) in gold
        return tried, right

    def _is_mistake(self, match: Match, gold: Sequence[Span], record: Record) -> bool:
        """A match inside a longer gold span is none: the longer span's rule wins there."""
        if self.token_tags or match.label in record.unasked:
            return False
        if any(span.unknown and overlaps(span, match) for span in gold):
            return False
        return not any(span.start <= match.start and match.end <= span.end for span in gold)

    @cached_property
    def _sorted_keys(self) -> dict[str, list[str]]:
        return {view: sorted(keys) for view, keys in self.phrases.items() if keys}

    @cached_property
    def _patterns(self) -> dict[str, TextPattern | TokenPattern]:
        compiled = enumerate(map(compile_pattern, self.settings.patterns))
        return {str(at): pattern for at, pattern in compiled if not isinstance(pattern, Term)}


def _gather(records: Sequence[Record]) -> dict[str, dict[str, str]]:
    """The keys of the outermost gold spans in each view, with their most frequent labels."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for record in filter(lambda record: record.spans, records):
        spans = sorted(record.spans or ())
        aligned, reach = Aligned(record, spans), 0
        texts = {view: Text(aligned.words, aligned.tokens, view) for view in VIEWS}
        for span, (first, after) in zip(spans, aligned.ranges, strict=True):
            if after > max(first, reach) and span.label and not span.unknown:
                for view, text in texts.items():
                    key = text.key(first, after)
                    if view != "form" or is_formulaic(key):
                        seen[view, key, span.label] += 1
            reach = max(reach, after)
    phrases: dict[str, dict[str, str]] = {view: {} for view in VIEWS}
    for (view, key, label), _ in seen.most_common():
        phrases[view].setdefault(key, label)
    return phrases
