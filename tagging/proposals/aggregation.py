"""The best guess before any decision: learn habits from beliefs, and beliefs from habits."""

from collections.abc import Iterator
from math import log

import numpy as np

from tagging.lattice import Floats, Ints
from tagging.proposals.annotators import Annotators
from tagging.proposals.counting import groups, total
from tagging.proposals.table import Table
from tagging.proposals.wording import Wording

ROUNDS = 6
TAGGED = 20.0  # the log odds that a token of a token layer has some tag
# Annotators err together, and a word's marks repeat their habits: these count for less.
TRUST = {"drawn": 0.6, "named": 0.6, "words": 0.5, "word edges": 0.5}


class Aggregation:
    """It never sees an answer, so a decision is a fair test of whatever is built on it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        annotators, self.wording = Annotators(table), Wording(table)
        # Each labelled mark, beside each candidate that holds its first token.
        self.holder, self.mark = annotators.candidate, annotators.mark
        segments, _ = table.segments(np.ones(len(table.crowd), dtype=bool))
        self.beliefs = self.votes = annotators.votes()
        site, first, after, _ = table.candidates
        self.range_votes = _pooled(self.votes, groups(site, first, after))
        fixed = (
            _majority(self.votes, self.range_votes, table.crowd[site]) + TAGGED * table.token_tags
        )
        for _ in range(ROUNDS):
            self.evidence = annotators.evidence(self.beliefs)
            self.evidence |= self.wording.evidence(self.beliefs)
            self.scores = fixed.copy()
            for name, values in self.evidence.items():
                self.scores += TRUST.get(name, 1) * values
            self.beliefs, _ = segments.posterior(self.scores)
        order = np.lexsort((-self.beliefs, site))
        # Each site's likeliest candidate, which stands for what the site is about.
        self.leading: Ints = order[np.searchsorted(site, np.arange(len(table.crowd)))]

    def measures(self) -> Iterator[Floats]:
        """Numbers about each candidate, of roughly one scale, for decisions to weigh."""
        site, _, _, label = self.table.candidates
        yield from self.evidence.values()
        yield from self.wording.label_hints(self.beliefs)
        for share in (self.votes, self.range_votes, _pooled(self.votes, groups(site, label))):
            yield 3 * share
            yield 2.0 * (share == 0)
        yield np.log(self.table.crowd[site] / self.table.crowd.mean())
        unsure = self.table.marks.unsure[self.mark] > 0
        yield 2 * total(self.holder, unsure, len(site))


def _pooled(votes: Floats, group: Ints) -> Floats:
    return total(group, votes)[group]


def _majority(votes: Floats, range_votes: Floats, crowd: Ints) -> Floats:
    """The more annotators agree, the harder it is for anything else to outvote most of them."""
    agreement = (votes @ (votes * crowd - 1) + 1) / (votes @ (crowd - 1) + 2)
    weight = max(0, log(agreement / (1 - agreement))) ** 2
    by_all = np.isclose(range_votes, 1)  # then only the label is in doubt
    return weight * (2 * votes - 1 + by_all)
