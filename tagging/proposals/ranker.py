"""Learning from decisions: a conditional logit over each site's readings.

It starts from the aggregation's scores, and each weight is held near 0 by a Gaussian prior. Narrow
features, such as a phrase with a label, are what carry one decision to the conflicts like it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagging.lattice import Floats, Ints, Mask, Weights
from tagging.lbfgs import minimize
from tagging.proposals.aggregation import Aggregation
from tagging.proposals.counting import groups, total

CAUTION = 0.6  # the aggregation is too sure of itself
MEASURE, TRAIT, LABEL = 0.3, 0.5, 1.0  # the standard deviations of the weights' priors
STEPS = 40


class Ranker:
    """It can learn from any of the `taught` sites, and keeps only the features that they have."""

    def __init__(self, aggregation: Aggregation, taught: Mask) -> None:
        self.table = aggregation.table
        self.base = CAUTION * aggregation.scores
        if not taught.any():
            return
        seen = taught[self.table.candidates.site]
        self.measures = np.column_stack(
            [(MEASURE * each).astype(np.float32) for each in aggregation.measures()]
        )
        holders, traits = [], []
        deviations: list[float] = []
        for rows, trait, deviation in _traits(aggregation):
            known = np.bincount(trait[seen[rows]], minlength=trait.max(initial=0) + 1) > 0
            kept, numbers = known[trait], np.cumsum(known) - 1 + len(deviations)
            holders.append(rows[kept].astype(np.int32))
            traits.append(numbers[trait[kept]].astype(np.int32))
            deviations += [deviation] * known.sum()
        self.holders, self.traits = np.concatenate(holders), np.concatenate(traits)
        self.deviations = np.array(deviations)

    def scores(self, *, taught: Mask, rows: Ints) -> Floats:
        """The scores of some candidates, after learning from the answers at some sites."""
        if not taught.any():
            return self.base[rows]
        segments, examples = self.table.segments(taught)
        features, true = self._features(examples), self.table.true[examples]

        def loss(weights: Weights) -> tuple[float, Weights]:
            scores = self.base[examples] + features.scores(weights)
            beliefs, totals = segments.posterior(scores)
            value = totals.sum() - scores[true].sum() + float(weights @ weights) / 2
            return value, features.gradient(beliefs - true) + weights

        weights = minimize(loss, self.measures.shape[1] + len(self.deviations), STEPS)
        return self.base[rows] + self._features(rows).scores(weights)

    def _features(self, rows: Ints) -> "Features":
        places = np.full(len(self.base), -1)
        places[rows] = np.arange(len(rows))
        held = (places >= 0)[self.holders]
        holders, traits = places[self.holders[held]], self.traits[held].astype(np.intp)
        return Features(self.measures[rows], holders, traits, self.deviations)


class Features(NamedTuple):
    """Of some candidates. The weights of the measures come first, then those of the traits."""

    measures: Weights  # candidates x measures
    holders: Ints  # each candidate, once for each trait that it has
    traits: Ints
    deviations: Floats  # of each trait

    def scores(self, weights: Weights) -> Floats:
        of_measures, of_traits = np.split(weights, [self.measures.shape[1]])
        parts = (of_traits * self.deviations).take(self.traits)
        return total(self.holders, parts, len(self.measures)) + self.measures @ of_measures

    def gradient(self, errors: Floats) -> Weights:
        sums = total(self.traits, errors.take(self.holders), len(self.deviations))
        return np.concatenate([errors @ self.measures, sums * self.deviations], dtype=np.float32)


def _traits(aggregation: Aggregation) -> Iterator[tuple[Ints, Ints, float]]:
    """Families of yes-or-no features: the candidates, the feature of each, and its prior."""
    table = aggregation.table
    label = table.candidates.label
    every = np.arange(len(label))
    yield every, label, LABEL
    yield every, groups(label[aggregation.leading][table.candidates.site], label), TRAIT
    for key in aggregation.wording.keys.values():
        yield every, groups(key), TRAIT
        yield every, groups(key, label), TRAIT
    at, mark = aggregation.holder, aggregation.mark
    person = table.seats.person[table.marks.seat[mark]]
    yield at, groups(person, table.marks.label[mark], label[at]), TRAIT
