"""Sums and maxima over every way to mark each site with spans that do not overlap.

`tagging.lattice` scores one tag a token. Here a span is scored whole, since what tells most about
it, such as who drew exactly it and how its phrase is labelled elsewhere, belongs to no one token.
"""

import numpy as np

from tagging.lattice import Floats, Ints, Mask


class Segments:
    """Candidate spans, each given by its site and its range of that site's tokens.

    A reading's score is the sum of its candidates' scores, so "no entity" scores 0.
    """

    def __init__(self, lengths: Ints, site: Ints, first: Ints, after: Ints) -> None:
        # A node is a place between two tokens, and a candidate is an arc between two nodes.
        self.ends = np.cumsum(lengths + 1) - 1
        self.starts = self.ends - lengths
        self.site = site
        self.tails, self.heads = self.starts[site] + first, self.starts[site] + after
        self.size = int(lengths.sum() + len(lengths))
        depth = np.arange(self.size) - np.repeat(self.starts, lengths + 1)
        steps = int(lengths.max(initial=0)) + 1
        self.nodes, self.closing, self.opening = (
            _by(each, steps) for each in (depth, after, first)
        )

    def posterior(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each candidate's probability, and the log of the sum over each site's readings."""
        forward = self._forward(scores, np.logaddexp)
        backward = np.zeros(self.size)
        inner = np.ones(self.size, dtype=bool)
        inner[self.ends] = False
        for nodes, arcs in zip(self.nodes[::-1], self.opening[::-1], strict=True):
            nodes = nodes[inner[nodes]]
            backward[nodes] = backward[nodes + 1]
            np.logaddexp.at(backward, self.tails[arcs], backward[self.heads[arcs]] + scores[arcs])
        totals = forward[self.ends]
        through = forward[self.tails] + scores + backward[self.heads]
        return np.exp(through - totals[self.site]), totals

    def best(self, scores: Floats) -> tuple[Mask, Floats]:
        """The candidates of each site's best reading, and that reading's score."""
        forward = self._forward(scores, np.maximum)
        winners = np.flatnonzero(forward[self.tails] + scores == forward[self.heads])
        into = np.full(self.size, -1)
        into[self.heads[winners[::-1]]] = winners[::-1]
        chosen = np.zeros(len(scores), dtype=bool)
        at, stop = self.ends, self.starts
        while (going := at > stop).any():
            at, stop = at[going], stop[going]
            arcs = into[at]
            chosen[arcs[arcs >= 0]] = True
            at = at - 1
            at[arcs >= 0] = self.tails[arcs[arcs >= 0]]
        return chosen, forward[self.ends]

    def _forward(self, scores: Floats, combine: np.ufunc) -> Floats:
        forward = np.zeros(self.size)
        for nodes, arcs in zip(self.nodes[1:], self.closing[1:], strict=True):
            forward[nodes] = forward[nodes - 1]
            combine.at(forward, self.heads[arcs], forward[self.tails[arcs]] + scores[arcs])
        return forward


def _by(steps: Ints, count: int) -> list[Ints]:
    """The places at which each number below `count` stands."""
    edges = np.cumsum(np.bincount(steps, minlength=count))[:-1]
    return np.split(np.argsort(steps, kind="stable"), edges)
