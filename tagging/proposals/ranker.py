"""Learning from decisions: a conditional logit over each site's readings.

It starts from the aggregation's scores, and each weight is held near 0 by a Gaussian prior. Narrow
features, such as a phrase with a label, are what carry one decision to the conflicts like it.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from tagging.lattice import Floats, Ints, Mask
from tagging.proposals.aggregation import Aggregation
from tagging.proposals.counting import groups

CAUTION = 0.6  # the aggregation is too sure of itself
MEASURE, TRAIT, LABEL = 0.3, 0.5, 1.0  # the standard deviations of the weights' priors
STEPS = 40


class Ranker:
    """It can learn from any of the `taught` sites, and keeps only the features that they have."""

    def __init__(self, aggregation: Aggregation, taught: Mask) -> None:
        self.table = aggregation.table
        self.base = CAUTION * aggregation.scores
        self.blocks = []
        if not taught.any():
            return
        size = len(self.base)
        seen = taught[self.table.candidates.site]
        self.measures = np.column_stack(
            [(MEASURE * each).astype(np.float32) for each in aggregation.measures()]
        )
        for rows, trait, deviation in _traits(aggregation):
            known = np.bincount(trait[seen[rows]], minlength=trait.max(initial=0) + 1) > 0
            kept = known[trait]
            cells = rows[kept], (np.cumsum(known) - 1)[trait[kept]]
            values = np.full(len(cells[0]), deviation, dtype=np.float32)
            self.blocks.append(sparse.csr_matrix((values, cells), shape=(size, known.sum())))

    def scores(self, *, taught: Mask, rows: Ints) -> Floats:
        """The scores of some candidates, after learning from the answers at some sites."""
        if not taught.any():
            return self.base[rows]
        segments, examples = self.table.segments(taught)
        parts = [sparse.csr_matrix(self.measures[examples]), *(b[examples] for b in self.blocks)]
        features = sparse.hstack(parts, format="csr", dtype=float)
        base, true = self.base[examples], self.table.true[examples]

        def loss(weights: Floats) -> tuple[float, Floats]:
            scores = base + features @ weights
            beliefs, totals = segments.posterior(scores)
            value = totals.sum() - scores[true].sum() + weights @ weights / 2
            return value, features.T @ (beliefs - true) + weights

        start = np.zeros(features.shape[1])
        fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
        weights = np.split(fitted.x, np.cumsum([part.shape[1] for part in parts])[:-1])
        scores: Floats = self.base[rows] + self.measures[rows] @ weights[0].astype(np.float32)
        for block, part in zip(self.blocks, weights[1:], strict=True):
            scores += block[rows] @ part
        return scores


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
