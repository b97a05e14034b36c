"""Finding wrong gold: places where a phrase is marked unlike it is in similar places."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from tagging.alignment import Aligned
from tagging.errors import shorten
from tagging.records import Record
from tagging.spans import Span, without_overlaps

LONGEST = 12  # tokens in a phrase
DOUBT = 1.5  # as if so many more places spoke for no way to mark the phrase
ANYWHERE = 3  # all of a phrase's places together weigh as much as so many in a like context
LEAST_SCORE = 0.5

Phrase = tuple[str, ...]
Marking = tuple[tuple[int, int, str | None], ...]  # spans, in tokens from the phrase's start
Trie = dict[Any, Any]  # by word; under None, the labels of the phrase that ends there
Openings = dict[int, list[tuple[int, str | None]]]  # by first token, each span's end and label


class Suspect(NamedTuple):
    record: int  # its place among the records given
    start: int
    end: int
    spans: tuple[Span, ...]  # the gold there now
    suggested: tuple[Span, ...]  # none means "no entity"
    score: float  # up to 1: how much more the other places favour the suggestion
    reason: str


class _Place(NamedTuple):
    """One occurrence of a phrase."""

    text: "_Text"
    first: int  # token
    after: int
    marking: Marking
    contexts: tuple[Hashable, ...]  # the word before, the word after, and the wider setting


def inconsistencies(records: Sequence[Record]) -> list[Suspect]:
    """Suspects in tokenized records' gold, the likeliest first. No two of them overlap."""
    texts = [_Text(at, record) for at, record in enumerate(records) if record.spans is not None]
    trie = _marked_phrases(texts)
    places: dict[Phrase, list[_Place]] = defaultdict(list)
    for text in texts:
        for phrase, place in text.places(trie):
            places[phrase].append(place)
    found: dict[int, list[Suspect]] = defaultdict(list)
    for each in places.values():
        for place, marking, score, evidence in _odd_ones(each):
            found[place.text.number].append(_suspect(place, marking, score, evidence))
    kept = []
    for suspects in found.values():
        # Several phrases can point at one fault: the best-founded speaks for it.
        suspects.sort(key=lambda suspect: (-suspect.score, suspect.start, -suspect.end))
        kept += without_overlaps(suspects)
    return sorted(kept, key=lambda suspect: (-suspect.score, suspect.record, suspect.start))


def _marked_phrases(texts: list["_Text"]) -> Trie:
    trie: Trie = {}
    for text in texts:
        for (first, after), span in zip(text.aligned.ranges, text.spans, strict=True):
            if not span.unknown and after - first <= LONGEST:
                node = trie
                for word in text.aligned.words[first:after]:
                    node = node.setdefault(word, {})
                node.setdefault(None, set()).add(span.label)
    return trie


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
        if _is_usual(place.marking, [anywhere, *(alike[each] for each in place.contexts)]):
            continue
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


def _is_usual(marking: Marking, tallies: list[Counter[Marking]]) -> bool:
    """Whether no tally has more votes against it than others' for it, so that it cannot lose."""
    return all(2 * tally[marking] > tally.total() for tally in tallies)


def _suspect(place: _Place, marking: Marking, score: float, evidence: str) -> Suspect:
    tokens, text = place.text.aligned.tokens[place.first : place.after], place.text.record.text
    start, end = tokens[0][0], tokens[-1][1]
    there = (bisect_left(place.text.spans, at, key=attrgetter("start")) for at in (start, end))
    now = {(s.start, s.end, s.label): s for s in place.text.spans[slice(*there)]}
    keys = [(tokens[first][0], tokens[after - 1][1], label) for first, after, label in marking]
    spans, suggested = tuple(now.values()), tuple(now.get(key) or Span(*key) for key in keys)

    def told(spans: Sequence[Span]) -> str:
        parts = [
            f"{s.label}"
            if (s.start, s.end) == (start, end)
            else f"{s.label} on “{shorten(text[s.start : s.end])}”"
            for s in spans
        ]
        return f"marked {' and '.join(parts)}" if parts else "unmarked"

    phrase = shorten(text[start:end])
    reason = f"“{phrase}” is {told(spans)} here, but {told(suggested)} {evidence}."
    return Suspect(place.text.number, start, end, spans, suggested, score, reason)


class _Text:
    """One record's gold, laid over its tokens."""

    def __init__(self, number: int, record: Record) -> None:
        self.number, self.record = number, record
        self.spans = sorted(record.spans or ())
        self.aligned = Aligned(record, self.spans)

    def places(self, trie: Trie) -> Iterator[tuple[Phrase, _Place]]:
        """Where phrases that are marked somewhere stand, unless as part of a longer span."""
        words = self.aligned.words
        opening: Openings = defaultdict(list)
        crossed: set[int] = set()  # the tokens that a span goes on into
        unknown: set[int] = set()
        for (first, after), span in zip(self.aligned.ranges, self.spans, strict=True):
            opening[first].append((after, span.label))
            crossed.update(range(first + 1, after))
            unknown.update(range(first, after) if span.unknown else ())
        for first, word in enumerate(words):
            if word not in trie or first in crossed:
                continue
            node = trie
            for after in range(first + 1, len(words) + 1):
                if after - 1 in unknown or words[after - 1] not in node:
                    break
                node = node[words[after - 1]]
                labels = node.get(None)
                if labels and after not in crossed and labels.isdisjoint(self.record.unasked):
                    place = self._place(first, after, opening)
                    if place.marking or not self.record.token_tags:  # untagged is unknown
                        yield tuple(words[first:after]), place

    def _place(self, first: int, after: int, opening: Openings) -> _Place:
        words = self.aligned.words
        marking = tuple(
            (at - first, end - first, label)
            for at in range(first, after)
            for end, label in opening.get(at, ())
        )
        setting: Hashable = self.number
        if self.record.token_tags:  # the tags around a word say more than its document
            around = (opening[at][0][1] if at in opening else None for at in (first - 1, after))
            setting = ("between", *around)
        before = ("before", *words[max(0, first - 1) : first])
        following = ("after", *words[after : after + 1])
        return _Place(self, first, after, marking, (before, following, setting))
