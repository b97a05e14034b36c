"""A hidden Markov model. What it lacks about a word it takes from words that look alike."""

from functools import cached_property

import numpy as np

from tagging.lattice import Floats, TagSet
from tagging.taggers.counting import CountingTagger, smoothed
from tagging.taggers.sentences import Sentences
from tagging.taggers.shapes import outline, shapes

# New words behave like rare ones, so only words seen at most this often stand in for them.
RARE = 10
# How many cases each estimate borrows from the coarser one before it.
BORROWED_FOR_LIKENESS = 5.0
BORROWED_FOR_WORD = 0.3


class HmmTagger(CountingTagger):
    @classmethod
    def score_transitions(cls, pairs: Floats, tagset: TagSet) -> Floats:
        fallback = (pairs.sum(axis=0) + 1) * np.exp(tagset.legal)
        chances = smoothed(pairs, fallback / fallback.sum(axis=1, keepdims=True), 1)
        with np.errstate(divide="ignore"):
            return np.log(chances)

    def emissions(self, sentences: Sentences) -> Floats:
        """By Bayes' rule P(word | tag) is P(tag | word) / P(tag), times what all tags share."""
        words, types = sentences.types
        chances = self.prior
        for keys, (rows, counts) in zip(_likenesses(words), self._alike, strict=True):
            alike = counts[[rows.get(key, -1) for key in keys]]
            chances = smoothed(alike, chances, BORROWED_FOR_LIKENESS)
        in_lower_case = self.counts_of([word.lower() for word in words])
        chances = smoothed(in_lower_case, chances, BORROWED_FOR_LIKENESS)
        chances = smoothed(self.counts_of(words), chances, BORROWED_FOR_WORD)
        scores: Floats = np.log(chances / self.prior)[types]
        return scores

    @cached_property
    def _alike(self) -> list[tuple[dict[str, int], Floats]]:
        """For each kind of likeness: the row of each key, and the tags of its rare words."""
        rare = np.flatnonzero(self.counts[:-1].sum(axis=1) <= RARE)
        tables = []
        for keys in _likenesses([self.words[row] for row in rare]):
            rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
            counts = np.zeros((len(rows) + 1, len(self.tagset)))
            np.add.at(counts, [rows[key] for key in keys], self.counts[rare])
            tables.append((rows, counts))
        return tables


def _likenesses(words: list[str]) -> list[list[str]]:
    """Ever closer ways for words to be alike: by shape, then by longer and longer endings."""
    outlines = list(map(outline, shapes(words)))
    endings = [
        [f"{shape} {word[-length:]}" for shape, word in zip(outlines, words, strict=True)]
        for length in (1, 2, 3, 4)
    ]
    return [[shape[:1] for shape in outlines], outlines, *endings]
