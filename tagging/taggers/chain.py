"""Taggers that score each tag of each token, and leave the rest to the lattice."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import ClassVar

import numpy as np

from tagging.lattice import Floats, Ints, Lattice, Posterior, TagSet
from tagging.records import Record
from tagging.spans import Span
from tagging.taggers.base import Tagger
from tagging.taggers.sentences import LONGEST_SENTENCE, Sentences, batch_tokens

LOOK = 25  # tokens on each side of a cut


@dataclass(kw_only=True, eq=False, repr=False)
class ChainTagger(Tagger):
    transitions: Floats  # as the lattice takes them, with the illegal ones forbidden

    most_tokens: ClassVar[int] = 50_000  # in one batch

    @abstractmethod
    def emissions(self, sentences: Sentences) -> Floats:
        """The score of each tag at each token."""

    @cached_property
    def tagset(self) -> TagSet:
        return TagSet(self.labels, token_tags=self.token_tags)

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        tokens = list(chain.from_iterable(record.tokens or () for record in records))
        owners = _owners(records)
        found: list[list[Span]] = [[] for _ in records]
        for place, tags, posterior in self._decode(records):
            firsts, afters = self.tagset.extents(tags)
            for owner, first, last, label, chance in zip(
                owners[place][firsts].tolist(),
                (firsts + place.start).tolist(),
                (afters + place.start - 1).tolist(),
                self.tagset.labels_of(tags[firsts]),
                posterior.confidences(self.tagset, tags).round(4).tolist(),
                strict=True,
            ):
                found[owner].append(
                    Span(tokens[first][0], tokens[last][1], label, confidence=chance)
                )
        return found

    def doubts(self, records: Sequence[Record]) -> list[float]:
        """The tokens that it expects to tag wrongly, which counts entities that it may miss."""
        owners, doubts = _owners(records), np.zeros(len(records))
        for place, tags, posterior in self._decode(records):
            np.add.at(doubts, owners[place], 1 - posterior.marginals[np.arange(len(tags)), tags])
        return [max(doubt, 0.0) for doubt in doubts.tolist()]

    def silences(self, records: Sequence[Record]) -> list[Floats]:
        """For each record, the probability that each of its tokens is in no entity."""
        edges = np.cumsum([0, *(len(record.tokens or ()) for record in records)])
        chances = np.zeros(edges[-1])
        if not self.token_tags:
            for place, _, posterior in self._decode(records):
                chances[place] = posterior.marginals[:, 0]
        return [chances[first:after] for first, after in pairwise(edges)]

    def _decode(self, records: Sequence[Record]) -> Iterator[tuple[slice, Ints, Posterior]]:
        for place, lattice, emissions in self._scored(self._shortened(Sentences.of(records))):
            tags = lattice.viterbi(emissions, self.transitions)
            yield place, tags, lattice.posterior(emissions, self.transitions)

    def _scored(self, sentences: Sentences) -> Iterator[tuple[slice, Lattice, Floats]]:
        for place, batch in sentences.batches(min(self.most_tokens, batch_tokens(self.tagset))):
            yield place, batch.lattice, self.emissions(batch)

    def _shortened(self, sentences: Sentences) -> Sentences:
        """Long sentences cut into parts, at places where a first look finds no entity."""
        if max(sentences.lengths, default=0) <= LONGEST_SENTENCE + LOOK:
            return sentences
        edges = np.cumsum([0, *sentences.lengths])
        marks = [
            at
            for first, after in pairwise(edges.tolist())
            for at in range(first + LONGEST_SENTENCE, after - LOOK, LONGEST_SENTENCE)
        ]
        cuts = np.array(marks)
        if not self.token_tags:
            around = [word for at in marks for word in sentences.words[at - LOOK : at + LOOK]]
            looks = self._scored(Sentences(around, [2 * LOOK] * len(marks)))
            paths = [lattice.viterbi(scores, self.transitions) for _, lattice, scores in looks]
            tags = np.concatenate(paths).reshape(len(marks), -1)
            # The nearest place between two Os, or failing that, one at an entity's edge.
            shifts, marked = np.arange(-LOOK, LOOK), tags > 0
            harm = (marked | np.roll(marked, 1, axis=1)) + 2 * (marked & (tags % 2 == 0))
            cuts += shifts[(abs(shifts) + LOOK * harm).argmin(axis=1)]
        return Sentences(sentences.words, np.diff(np.union1d(edges, cuts)).tolist())


def _owners(records: Sequence[Record]) -> Ints:
    """The number of each token's record."""
    return np.repeat(np.arange(len(records)), [len(record.tokens or ()) for record in records])
