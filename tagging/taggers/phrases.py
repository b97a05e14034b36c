"""Looking phrases up in tokenized text: as written, in any case, or by their form."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from tagging.spans import Offsets

# Letters from a private area stand for each kind of part, so that no text is mistaken for them.
MONTH, WEEKDAY, DIGIT, NUMBER, ORDINAL, CAPITALS = map(chr, range(0xE000, 0xE006))
_PARTS = re.compile(
    r"\b(January|February|March|April|May|June|July|August|September|October|November|December"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b"
    r"|\b((?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b"
    r"|(^\d{4,}$)"
    r"|(\d+(?:st|nd|rd|th)\b)"
    r"|(\d+(?:,\d{3})*(?:\.\d\d(?![\d.]))?)"
    r"|([A-Z]+(?![a-z]))"
)
_GAP = re.compile(r" (?![\w\ue000-\ue005])|(?<![\w\ue000-\ue005]) ")


@lru_cache(maxsize=100_000)
def form(word: str) -> str:
    """What IDs, dates and amounts of one kind share: “ZX-47” and “QRB-1150” have one form."""

    def kind(part: re.Match[str]) -> str:
        # A long number on its own, such as a year or a postcode, is known by its length.
        kinds = (MONTH, WEEKDAY, DIGIT * len(part[0]), ORDINAL, NUMBER, CAPITALS)
        return kinds[(part.lastindex or 0) - 1]

    return _PARTS.sub(kind, word).casefold()


def is_formulaic(key: str) -> bool:
    """Whether a form has a number or a calendar word, and so may stand for other phrases."""
    return any(kind in key for kind in (MONTH, WEEKDAY, DIGIT, NUMBER, ORDINAL))


VIEWS: dict[str, Callable[[str], str]] = {"exact": str, "any case": str.casefold, "form": form}


def key_of(words: Iterable[str], view: str) -> str:
    """Spaces count only between letters and digits: “H & M” is “H&M”, but “a PC” is not “aPC”."""
    return _GAP.sub("", " ".join(map(VIEWS[view], words)))


class Text:
    """A record's tokens in one view, joined as keys are."""

    def __init__(self, words: Sequence[str], tokens: Sequence[Offsets], view: str) -> None:
        self.words = list(map(VIEWS[view], words))
        self.joined = self.words.copy()  # each word with the space, if any, that precedes it
        for at in range(1, len(words)):
            edges = f"{self.words[at - 1][-1:]} {self.words[at][:1]}"
            if tokens[at - 1][1] < tokens[at][0] and not _GAP.search(edges):
                self.joined[at] = " " + self.words[at]

    def key(self, first: int, after: int) -> str:
        return self.words[first] + "".join(self.joined[first + 1 : after])

    def find(self, keys: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Every run of tokens that is one of the sorted keys."""
        for first, key in enumerate(self.words):
            after, at = first + 1, 0
            while (at := bisect_left(keys, key, at)) < len(keys) and keys[at].startswith(key):
                if keys[at] == key:
                    yield first, after, key
                if after == len(self.words):
                    break
                key += self.joined[after]
                after += 1
