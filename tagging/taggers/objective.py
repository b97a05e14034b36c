"""The loss that a CRF descends: how badly its weights explain the gold, and how large they are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from tagging.lattice import Floats, Ints, Weights
from tagging.taggers.features import Design
from tagging.taggers.sentences import Lessons

# A feature seen this often gets a weight for every tag; a rarer one only for O and the tags that
# it was seen with. That keeps the parameters few, even with hundreds of labels.
COMMON = 20
HIGHEST_MISS_COST = 4.5


class Inputs(Protocol):
    """A matrix of tokens x features, however it is held."""

    def scores(self, weights: Weights) -> Weights: ...
    def gradient(self, errors: Weights) -> Weights: ...


class Block(NamedTuple):
    """Some inputs, with the parameters that weigh them."""

    inputs: Inputs
    weights: Weights  # features x tags
    free: Ints  # the flat places in `weights` that are parameters; the others stay zero
    units: Weights  # of each parameter


def units(cases: ArrayLike) -> Weights:
    """The loss is steep along a weight that many cases use, so it moves in smaller units.

    That leaves the optimum where it is, and reaches it in fewer steps.
    """
    return np.asarray((1 + np.asarray(cases) / 30) ** -0.35, np.float32)


def sparse_block(design: Design, lessons: Lessons) -> Block:
    seen = design.gradient((lessons.tags[:, None] == np.arange(len(lessons.tagset))).astype("f4"))
    cases = design.gradient(np.ones((len(lessons.tags), 1), np.float32))
    free = (seen > 0) | (cases >= COMMON)
    free[:, :1] |= cases > 0
    places = np.flatnonzero(free)
    return Block(design, np.zeros_like(seen), places, units(cases[places // seen.shape[1], 0]))


def miss_cost(lessons: Lessons) -> float:
    """The margin by which each token of an entity must beat O (Gimpel and Smith 2010).

    A CRF that has learned its entities by heart stays silent on new ones. So the margin grows with
    the chance that the next entity is new: by Good-Turing, the share of those seen only once.
    """
    if lessons.tagset.token_tags:
        return 0.0
    words = lessons.sentences.words
    chunks = lessons.tagset.chunks(np.maximum(lessons.tags, 0))
    seen = Counter(" ".join(words[first:after]).lower() for first, after, _ in chunks)
    return HIGHEST_MISS_COST * list(seen.values()).count(1) / max(len(chunks), 1)


class Objective:
    """A function of one flat vector: the transitions, then the parameters of each block."""

    def __init__(self, lessons: Lessons, blocks: Sequence[Block], l2: float) -> None:
        self._blocks, self._l2 = blocks, l2
        self._legal = lessons.tagset.legal
        self._batches = list(lessons.batches())
        self._miss_cost = miss_cost(lessons)
        for_moves = units(np.full(self._legal.size, len(lessons.tags) / 30))
        self._units = np.concatenate([for_moves, *(block.units for block in blocks)])
        self._edges = np.cumsum([len(for_moves), *(len(block.free) for block in blocks)])
        self.size = len(self._units)

    def lay_out(self, point: Weights) -> Floats:
        """Fill each block's weights from a point, and return its transitions."""
        moves, *parts = np.split(point * self._units, self._edges[:-1])
        for block, part in zip(self._blocks, parts, strict=True):
            block.weights.ravel()[block.free] = part
        return np.asarray(moves.reshape(self._legal.shape) + self._legal)

    def __call__(self, point: Weights) -> tuple[float, Weights]:
        """The loss and its gradient."""
        transitions = self.lay_out(point)
        scores, *more = (block.inputs.scores(block.weights) for block in self._blocks)
        for each in more:
            scores += each
        loss, counts = 0.0, np.zeros_like(transitions)
        for place, batch in self._batches:
            part, scores[place], moves = self._compare(batch, scores[place], transitions)
            loss += part
            counts += moves
        parts = (block.inputs.gradient(scores).take(block.free) for block in self._blocks)
        gradient = np.concatenate([counts.ravel(), *parts], dtype=np.float32)
        weights = point * self._units
        gradient += self._l2 * weights
        gradient *= self._units
        return loss + self._l2 / 2 * float(weights @ weights), gradient

    def _compare(
        self, batch: Lessons, scores: Weights, transitions: Floats
    ) -> tuple[float, Floats, Floats]:
        """All sequences against those that the gold allows: their log sums, tags and moves."""
        lattice, tags, emissions = batch.sentences.lattice, batch.tags, scores.astype(float)
        emissions[:, 0] += self._miss_cost * (tags > 0)
        expected = lattice.posterior(emissions, transitions)
        total, errors, counts = expected.log_totals.sum(), expected.marginals, expected.counts
        if tags.min() < 0:
            gold = lattice.posterior(emissions, transitions, batch.allowed())
            return total - gold.log_totals.sum(), errors - gold.marginals, counts - gold.counts
        errors[np.arange(len(tags)), tags] -= 1
        np.subtract.at(counts, (lattice.previous(tags), tags), 1)
        np.subtract.at(counts[:, -1], tags[lattice.lasts], 1)
        return total - lattice.path_scores(emissions, transitions, tags).sum(), errors, counts
