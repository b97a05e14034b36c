"""Finding wrong gold: places where a phrase is marked unlike it is in similar places."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from tagging.alignment import Aligned
from tagging.records import Record
from tagging.spans import Span, clusters, overlaps, shorten

LONGEST = 12  # tokens in a phrase
DOUBT = 1.5  # as if so many more places spoke for no way to mark the phrase
ANYWHERE = 3  # all of a phrase's places together weigh as much as so many in a like context
LEAST_SCORE = 0.5

Phrase = tuple[str, ...]
Marking = tuple[tuple[int, int, str | None], ...]  # spans, in tokens from the phrase's start


class Suspect(NamedTuple):
    record: int  # its place among the records given
    start: int
    end: int
    spans: tuple[Span, ...]  # the gold there now
    suggested: tuple[Span, ...]  # none means "no entity"
    score: float  # up to 1: how much more the other places favour the suggestion
    reason: str


class _Place(NamedTuple):
    record: int
    first: int  # token
    marking: Marking
    contexts: tuple[Hashable, ...]


def inconsistencies(records: Sequence[Record]) -> list[Suspect]:
    """Suspects in tokenized records' gold, the likeliest first. No two of them overlap."""
    found: dict[int, list[Suspect]] = defaultdict(list)
    texts = {at: _Text(record) for at, record in enumerate(records) if record.spans is not None}
    trie: dict[Any, Any] = {}  # by word; under None, the labels of the phrase that ends there
    for text in texts.values():
        for (first, after), span in zip(text.aligned.ranges, text.spans, strict=True):
            if not span.unknown and after - first <= LONGEST:
                node = trie
                for word in text.aligned.words[first:after]:
                    node = node.setdefault(word, {})
                node.setdefault(None, set()).add(span.label)
    places: dict[Phrase, list[_Place]] = defaultdict(list)
    for at, text in texts.items():
        for phrase, place in text.places(at, trie):
            places[phrase].append(place)
    for phrase, each in places.items():
        for place, marking, score, evidence in _odd_ones(each):
            text = texts[place.record]
            found[place.record].append(text.suspect(place, len(phrase), marking, score, evidence))
    kept = [each for suspects in found.values() for each in _apart(suspects)]
    return sorted(kept, key=lambda each: (-each.score, each.record, each.start))


def _odd_ones(places: list[_Place]) -> Iterator[tuple[_Place, Marking, float, str]]:
    """Those of one phrase's places whose marking the others outvote."""
    anywhere = Counter(place.marking for place in places)
    if len(anywhere) < 2:
        return
    alike: dict[Hashable, Counter[Marking]] = defaultdict(Counter)
    for place in places:
        for context in place.contexts:
            alike[context][place.marking] += 1
    for place in places:
        own = Counter([place.marking])
        others = anywhere - own
        near = sum((alike[context] - own for context in place.contexts), Counter[Marking]())
        support = {
            marking: (near[marking] + ANYWHERE * others[marking] / (others.total() + DOUBT))
            / (near.total() + ANYWHERE)
            for marking in anywhere
        }
        best = max(support, key=support.__getitem__)
        if (score := support[best] - support[place.marking]) >= LEAST_SCORE:
            evidence = f"in {others[best]} of its {others.total()} other places"
            for context, name in zip(place.contexts, ("after", "before"), strict=False):
                if same := alike[context] - own:
                    evidence += f", {same[best]} of {same.total()} {name} the same word"
            yield place, best, score, evidence


def _apart(suspects: list[Suspect]) -> Iterator[Suspect]:
    """Several phrases can point at one fault: the best-founded speaks for it."""
    for group in clusters(suspects):
        kept: list[Suspect] = []
        for suspect in sorted(group, key=lambda each: -each.score):
            if not any(overlaps(suspect, other) for other in kept):
                kept.append(suspect)
        yield from kept


class _Text:
    """One record's gold, laid over its tokens."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.spans = sorted(record.spans or ())
        self.aligned = Aligned(record, self.spans)

    def places(self, number: int, trie: dict[Any, Any]) -> Iterator[tuple[Phrase, _Place]]:
        """Where phrases that are marked somewhere stand, unless as part of a longer span."""
        words = self.aligned.words
        opening: dict[int, list[tuple[int, str | None]]] = defaultdict(list)
        crossed: set[int] = set()  # the tokens that a span goes on into
        unknown: set[int] = set()
        for (first, after), span in zip(self.aligned.ranges, self.spans, strict=True):
            opening[first].append((after, span.label))
            crossed.update(range(first + 1, after))
            unknown.update(range(first, after) if span.unknown else ())
        for first, word in enumerate(words):
            node, after = None if first in crossed else trie.get(word), first + 1
            while node is not None and after - 1 not in unknown:
                labels = node.get(None)
                if labels and after not in crossed and labels.isdisjoint(self.record.unasked):
                    marking = tuple(
                        (at - first, end - first, label)
                        for at in range(first, after)
                        for end, label in opening.get(at, ())
                    )
                    contexts: list[Hashable] = [
                        ("before", *words[max(0, first - 1) : first]),
                        ("after", *words[after : after + 1]),
                        number,
                    ]
                    if self.record.token_tags:  # the tags around a word say more than its document
                        around = (opening.get(at, [(0, None)])[0][1] for at in (first - 1, after))
                        contexts[-1] = ("between", *around)
                    if marking or not self.record.token_tags:
                        yield (*words[first:after],), _Place(number, first, marking, (*contexts,))
                node, after = node.get(words[after]) if after < len(words) else None, after + 1

    def suspect(
        self, place: _Place, length: int, marking: Marking, score: float, evidence: str
    ) -> Suspect:
        tokens, text = self.aligned.tokens[place.first : place.first + length], self.record.text
        start, end = tokens[0][0], tokens[-1][1]
        now = {(s.start, s.end, s.label): s for s in self.spans if start <= s.start < end}
        keys = [(tokens[first][0], tokens[after - 1][1], label) for first, after, label in marking]
        suggested = tuple(now.get(key) or Span(*key) for key in keys)

        def told(spans: Sequence[Span]) -> str:
            parts = [
                f"{s.label}"
                if (s.start, s.end) == (start, end)
                else f"{s.label} on “{shorten(text[s.start : s.end])}”"
                for s in spans
            ]
            return f"marked {' and '.join(parts)}" if parts else "unmarked"

        spans = tuple(now.values())
        reason = (
            f"“{shorten(text[start:end])}” is {told(spans)} here, but {told(suggested)} {evidence}."
        )
        return Suspect(place.record, start, end, spans, suggested, score, reason)
