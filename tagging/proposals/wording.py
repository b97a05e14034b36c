"""What the text says for each candidate: how its words and their shapes are marked elsewhere."""

from collections.abc import Iterator

import numpy as np

from tagging.lattice import Floats, Ints
from tagging.proposals.counting import Rate, between, covering, groups, total
from tagging.proposals.table import Table
from tagging.taggers.shapes import outline, shapes

SHAPE, WORD = 5.0, 2.0  # how many occurrences it takes to half outweigh the wider rate
LONG = 5  # spans of so many tokens and more count as one length


class Wording:
    def __init__(self, table: Table) -> None:
        self.table = table
        site, first, after, label = table.candidates
        folded = [word.casefold() for word in table.vocabulary]
        outlines = list(map(outline, shapes(table.vocabulary)))
        shape, lower, suffix = (
            _numbered(forms)[table.words]
            for forms in (outlines, folded, [word[-3:] for word in folded])
        )
        self.placed_shapes = groups(shape, table.opens)
        self.shape_pairs = groups(np.roll(shape, 1), shape)
        self.word_pairs = groups(np.roll(lower, 1), lower)
        self.length = np.minimum(after - first, LONG)
        document = table.sites.document[site]
        phrase = _sequences(lower, first, after)
        left = np.where(table.opens[first], 0, lower[first - 1])
        right = np.where(table.opens[after], 0, lower[after])
        left_shape = np.where(table.opens[first], 0, shape[first - 1])
        right_shape = np.where(table.opens[after], 0, shape[after])
        self.keys = {
            "phrase": phrase,
            "first word": lower[first],
            "last word": lower[after - 1],
            "suffix": suffix[after - 1],
            "shape": _sequences(shape, first, after),
            "first shape": self.placed_shapes[first],
            "last shape": shape[after - 1],
            "left word": left,
            "right word": right,
            "left shape": groups(left_shape, shape[first]),
            "right shape": groups(shape[after - 1], right_shape),
            "frame": groups(left_shape, right_shape),
            "length": self.length,
            "document": document,
            "phrase here": groups(document, phrase),
            "frame here": groups(document, left_shape, right_shape),
        }
        self.phrase_labels = Rate(label, phrase, apart=site)

    def evidence(self, beliefs: Floats) -> dict[str, Floats]:
        """Log odds for each candidate. Each rate is set against the wider one that smooths it."""
        _, first, after, _ = self.table.candidates
        size, spans = len(self.table.words), beliefs.sum()
        inside = covering(first, after, beliefs, size)
        usual = (inside.sum() + 1) / (size + 2)
        by_shape = _elsewhere(self.placed_shapes, inside, np.ones(size), usual, SHAPE)
        by_word = _elsewhere(self.table.words, inside, np.ones(size), by_shape, WORD)

        # Where a span touches the gap before a token, it either crosses it or has an edge there.
        crossed = covering(first + 1, after, beliefs, size)
        touched = crossed + total(first, beliefs, size) + total(after, beliefs, size)
        crossing = (crossed.sum() + 1) / (touched.sum() + 2)
        by_shapes = _elsewhere(self.shape_pairs, crossed, touched, crossing, SHAPE)
        by_words = _elsewhere(self.word_pairs, crossed, touched, by_shapes, WORD)

        def edges(rate: Floats, wider: Floats | float) -> Floats:
            edge = np.log((1 - rate) / (1 - wider))
            return between(np.log(rate / wider), first + 1, after) + edge[first] + edge[after]

        share = self._label_share(beliefs)
        length = (total(self.length, beliefs)[self.length] + 1) / (spans + LONG)
        return {
            "prior": np.log(share * length * (spans + 1) / size),
            "shapes": between(_logit(by_shape) - _logit(usual), first, after),
            "words": between(_logit(by_word) - _logit(by_shape), first, after),
            "shape edges": edges(by_shapes, crossing),
            "word edges": edges(by_words, by_shapes),
            "phrase label": np.log(self.phrase_labels(beliefs, share, WORD) / share),
        }

    def label_hints(self, beliefs: Floats) -> Iterator[Floats]:
        """For each key, how far the other sites that have it favour each candidate's label."""
        site, _, _, label = self.table.candidates
        share = self._label_share(beliefs)
        for key in self.keys.values():
            yield np.log(Rate(label, key, apart=site)(beliefs, share, WORD) / share)

    def _label_share(self, beliefs: Floats) -> Floats:
        label = self.table.candidates.label
        share: Floats = total(label, beliefs)[label] + 1
        share /= beliefs.sum() + len(self.table.labels) - 1
        return share


def _elsewhere(
    key: Ints, hits: Floats, trials: Floats, prior: Floats | float, strength: float
) -> Floats:
    """For each token, the smoothed rate among the other tokens with its key."""
    other_hits, other_trials = (total(key, each)[key] - each for each in (hits, trials))
    return np.clip((other_hits + strength * prior) / (other_trials + strength), 1e-6, 1 - 1e-6)


def _logit(chance: Floats | float) -> Floats:
    return np.log(np.divide(chance, 1 - chance))


def _numbered(names: list[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _sequences(items: Ints, first: Ints, after: Ints) -> Ints:
    """A number for each run of items, told apart by its ends, its length and its sum."""
    sums = np.append(0, np.cumsum(items**2))
    return groups(items[first], items[after - 1], after - first, groups(sums[after] - sums[first]))
