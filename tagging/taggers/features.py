"""The CRF's sparse features: each word, its affixes and its shape, and those of its neighbours.

Strings are handled once for each distinct word. A token costs only a few rows added together.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tagging.lattice import Ints, Weights
from tagging.sparse import Ones
from tagging.taggers.sentences import Sentences
from tagging.taggers.shapes import outline, shapes

Keys = NDArray[np.uint64]

EDGE = ""  # the word that lies beyond each end of a sentence
OFFSETS = (-2, -1, 0, 1, 2)
# Each trait of a word, with the neighbours whose trait a token sees.
TRAITS = {
    "word": (0,),
    "lower": OFFSETS,
    "outline": OFFSETS,
    "shape": (0,),
    **dict.fromkeys(("prefix 3", "prefix 4", "suffix 1", "suffix 2", "suffix 4"), (0,)),
    "suffix 3": (-1, 0, 1),
}
# Traits at offsets that count together.
PHRASES = (
    (("lower", -1), ("lower", 0)),
    (("lower", 0), ("lower", 1)),
    (("lower", -1), ("outline", 0)),
    (("outline", 0), ("lower", 1)),
    (("outline", -1), ("outline", 0), ("outline", 1)),
)
# Words and phrases seen once count as new. That is how the tagger learns what new ones are like.
FEWEST = 2
_MIX = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2^64 over the golden ratio


def _traits(words: list[str]) -> dict[str, list[str]]:
    lower, shaped = [word.lower() for word in words], shapes(words)
    return {
        "word": words,
        "lower": lower,
        "shape": shaped,
        "outline": list(map(outline, shaped)),
        **{f"prefix {length}": [word[:length] for word in lower] for length in (3, 4)},
        **{f"suffix {length}": [word[-length:] for word in lower] for length in (1, 2, 3, 4)},
    }


class Design(NamedTuple):
    """Which features each token has: a matrix of tokens x features, held in factors."""

    neighbours: Ones  # tokens x (each distinct word at each offset)
    traits: Ones  # (each distinct word at each offset) x features
    phrases: Ones  # tokens x features

    def scores(self, weights: Weights) -> Weights:
        scores = self.neighbours @ (self.traits @ weights)
        scores += self.phrases @ weights
        return scores

    def gradient(self, errors: Weights) -> Weights:
        gradient = self.traits.transposed @ (self.neighbours.transposed @ errors)
        gradient += self.phrases.transposed @ errors
        return gradient


class Features:
    """Numbers the features. The first of the phrases, and of each trait and offset, is "new"."""

    def __init__(self, vocabulary: dict[str, list[str]], phrases: Keys) -> None:
        """`vocabulary` has each trait's values. The phrases go from the rarest to the commonest."""
        self.vocabulary, self.phrases = vocabulary, phrases
        self._numbers = {
            trait: {value: at for at, value in enumerate(values, 1)}
            for trait, values in vocabulary.items()
        }
        self._known = self._look_up([EDGE, *vocabulary["word"]])
        # A table with a sixteenth of its slots in use. Of two phrases in one, the commoner stays.
        bits = len(phrases).bit_length() + 4
        self._shift = np.uint64(64 - bits)
        self._slots = np.zeros(1 << bits, np.int32)
        np.maximum.at(self._slots, phrases >> self._shift, np.arange(len(phrases)) + 1)
        self._keys = np.append(np.uint64(0), phrases)
        self._firsts: dict[int, dict[str, int]] = {offset: {} for offset in OFFSETS}
        self.count = len(self._keys)
        for trait, offsets in TRAITS.items():
            for offset in offsets:
                self._firsts[offset][trait] = self.count
                self.count += len(vocabulary[trait]) + 1

    @classmethod
    def seen_in(cls, sentences: Sentences) -> Self:
        words, types = sentences.types
        counts = [*np.bincount(types).tolist(), FEWEST]
        vocabulary = {}
        for trait, values in _traits([*words, EDGE]).items():
            seen: Counter[str] = Counter()
            for value, count in zip(values, counts, strict=True):
                seen[value] += count
            fewest = FEWEST if trait in ("word", "lower") else 1
            vocabulary[trait] = [value for value, count in seen.items() if count >= fewest]
        numbers = cls(vocabulary, np.zeros(0, np.uint64))._numbered(words)
        keys, times = np.unique(_phrase_keys(numbers, _near(sentences)), return_counts=True)
        order = np.argsort(times, kind="stable")
        return cls(vocabulary, keys[order][times[order] >= FEWEST])

    def design(self, sentences: Sentences) -> Design:
        words, _ = sentences.types
        numbers, near, size = self._numbered(words), _near(sentences), len(words) + 1
        neighbours = np.stack([near[offset] + at * size for at, offset in enumerate(OFFSETS)])
        traits = [
            np.stack([numbers[trait] + first for trait, first in firsts.items()])
            for firsts in self._firsts.values()
        ]
        keys = _phrase_keys(numbers, near)
        phrases = self._slots.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        phrases *= self._keys.take(phrases) == keys
        return Design(
            Ones.stacked([neighbours], len(OFFSETS) * size),
            Ones.stacked(traits, self.count),
            Ones.stacked([phrases], self.count),
        )

    def _numbered(self, words: list[str]) -> dict[str, Ints]:
        """The number of each trait of some words, and of EDGE after them."""
        words = [*words, EDGE]
        rows = np.fromiter(map(self._numbers["word"].get, words, repeat(0)), np.intp)
        numbers, new = self._known.take(rows, axis=1), np.flatnonzero(rows == 0)
        numbers[:, new] = self._look_up([words[at] for at in new.tolist()])
        return dict(zip(TRAITS, numbers, strict=True))

    def _look_up(self, words: list[str]) -> Ints:
        values = _traits(words)
        found = (map(self._numbers[trait].get, values[trait], repeat(0)) for trait in TRAITS)
        return np.stack([np.fromiter(each, np.intp, len(words)) for each in found])


def _near(sentences: Sentences) -> dict[int, Ints]:
    """For each offset, the distinct word that lies there from each token. The last is EDGE."""
    words, types = sentences.types
    reach = max(OFFSETS)
    places = np.arange(len(types)) + reach * (sentences.lattice.sentence_of + 1)
    padded = np.full(len(types) + reach * (len(sentences.lengths) + 1), len(words))
    padded[places] = types
    return {offset: padded.take(places + offset) for offset in OFFSETS}


def _phrase_keys(numbers: Mapping[str, Ints], near: Mapping[int, Ints]) -> Keys:
    columns = []
    for kind, parts in enumerate(PHRASES, 1):
        keys = np.full(len(near[0]), kind << 32, np.uint64)
        for trait, offset in parts:
            keys += numbers[trait].take(near[offset]).view(np.uint64)
            keys *= _MIX
        columns.append(keys)
    return np.stack(columns)
