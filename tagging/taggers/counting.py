"""Taggers that learn by counting which words and tags go together."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagging.lattice import Floats, TagSet
from tagging.records import Record
from tagging.taggers.base import Progress
from tagging.taggers.chain import ChainTagger
from tagging.taggers.sentences import UNASKED, UNKNOWN, Lessons
from tagging.taggers.settings import Settings


@dataclass(kw_only=True, eq=False, repr=False)
class CountingTagger(ChainTagger):
    words: list[str]
    counts: Floats  # words x tags, and a last row of zeros for every other word

    @classmethod
    @abstractmethod
    def score_transitions(cls, pairs: Floats, tagset: TagSet) -> Floats:
        """Transition scores, from how often each was seen."""

    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        lessons = Lessons.of(records, settings)
        tagset, tags, lattice = lessons.tagset, lessons.tags, lessons.sentences.lattice
        words, types = lessons.sentences.types

        counts, pairs = np.zeros((len(words) + 1, len(tagset))), np.zeros_like(tagset.legal)
        known = tags >= 0
        np.add.at(counts, (types[known], tags[known]), 1)
        paired = known & np.roll(known, 1)
        paired[lattice.firsts] = known[lattice.firsts]
        np.add.at(pairs, (lattice.previous(tags)[paired], tags[paired]), 1)
        np.add.at(pairs[:, -1], tags[lattice.lasts[known[lattice.lasts]]], 1)
        tagger = cls(
            settings=settings,
            labels=tagset.labels,
            token_tags=tagset.token_tags,
            transitions=cls.score_transitions(pairs, tagset),
            words=words,
            counts=counts,
        )
        if not (tags == UNASKED).any():
            return tagger

        # Counting the entities of a record and none of its other tokens would make entities look
        # common. So those tokens are shared between O and the unasked labels as the tagger expects.
        counts, pairs = np.zeros_like(counts), np.zeros_like(pairs)
        for place, batch in lessons.batches():
            emissions = tagger.emissions(batch.sentences)
            found = batch.sentences.lattice.posterior(
                emissions, tagger.transitions, batch.allowed()
            )
            np.add.at(counts, types[place], found.marginals * (batch.tags != UNKNOWN)[:, None])
            pairs += found.counts
        return replace(tagger, counts=counts, transitions=cls.score_transitions(pairs, tagset))

    @cached_property
    def prior(self) -> Floats:
        """The probability of each tag, whatever the word."""
        totals: Floats = self.counts.sum(axis=0) + 0.1
        return totals / float(totals.sum())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def counts_of(self, words: Sequence[str]) -> Floats:
        return self.counts[[self._rows.get(word, -1) for word in words]]


def smoothed(counts: Floats, fallback: Floats, weight: float) -> Floats:
    """Each row as probabilities, as if `weight` more cases had been drawn from `fallback`."""
    shares: Floats = (counts + weight * fallback) / (counts.sum(axis=1, keepdims=True) + weight)
    return shares
