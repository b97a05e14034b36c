"""What the annotators' marks say for each candidate, once their habits are known.

Each annotator is a noisy channel. Given a token's true place (outside a span, first in one, or
further in) and whether they marked the token before, they leave it, open a span or go on with
one. Given the true label, they name one. Habits are smoothed from everyone's, through the
person's, to those that they showed in this document, where they may have tired or given up.
"""

import numpy as np

from tagging.lattice import Floats
from tagging.proposals.counting import (
    Rate,
    between,
    covering,
    offsets,
    spread,
    total,
)
from tagging.proposals.table import NO_LABEL, Table

# How many observations it takes to half outweigh the wider habit.
EVERYONE, PERSON, DOCUMENT = 10.0, 10.0, 20.0
PLACES = OUTSIDE, FIRST, FURTHER = range(3)
# Before any observation: what is drawn (columns) at each true place, and how often named right.
USUAL_DRAWS = np.array([[0.96, 0.02, 0.02], [0.15, 0.8, 0.05], [0.15, 0.05, 0.8]])
USUALLY_KNOWN = 0.8


class Annotators:
    def __init__(self, table: Table) -> None:
        sites, seats, marks, candidates = table.sites, table.seats, table.marks, table.candidates
        self.table = table
        # A cell is a token of a site, or the one after it, which shows that annotators do stop.
        # Sites may share tokens, but not cells.
        lengths = sites.after - sites.first + 1
        shift = offsets(lengths) - sites.first
        self.cells = int(lengths.sum())
        self.first = candidates.first + shift[candidates.site]
        self.after = candidates.after + shift[candidates.site]

        # A row for each cell as each annotator left it.
        seat, place = spread(lengths[seats.site])
        self.cell = offsets(lengths)[seats.site[seat]] + place
        row = offsets(lengths[seats.site]) - sites.first[seats.site]
        mark, inner = spread(marks.after - marks.first)
        drawn = np.zeros(len(seat), dtype=np.intp)
        drawn[(row[marks.seat] + marks.first)[mark] + inner] = np.where(inner, FURTHER, FIRST)
        going = (np.roll(drawn, 1) != OUTSIDE) & (place > 0)

        # Those rows for each true place, then one an annotation for all that it left unmarked.
        annotation, lead = np.unique(seats.annotation, return_index=True)
        rest = table.annotation_lengths - np.bincount(seats.annotation[seat])
        self.rest = np.maximum(rest[annotation], 0)
        nothing = np.zeros_like(lead)
        true = np.append(np.repeat(PLACES, len(seat)), nothing)
        drawn, going = (np.append(np.tile(each, 3), nothing) for each in (drawn, going))
        site = np.append(np.tile(seats.site[seat] + 1, 3), nothing)
        seat = np.append(np.tile(seat, 3), lead)
        self.usual_draws = USUAL_DRAWS[true, drawn]
        self.draws = [
            Rate(drawn, true, going, *whose, apart=site)
            for whose in ((), (seats.person[seat],), (seats.annotation[seat],))
        ]

        # A row for each labelled mark beside each candidate that holds its first token, and one
        # for the mark by itself, as spurious.
        named = np.flatnonzero(marks.label != NO_LABEL)
        opening = (marks.first + shift[seats.site[marks.seat]])[named]
        order = np.argsort(opening, kind="stable")
        named, opening = named[order], opening[order]
        lowest = np.searchsorted(opening, self.first)
        self.candidate, place = spread(np.searchsorted(opening, self.after) - lowest)
        self.held, self.opening = lowest[self.candidate] + place, opening
        mark = named[np.append(self.held, np.arange(len(named)))]
        label = np.append(candidates.label[self.candidate], np.full(len(named), NO_LABEL))
        self.same = marks.label[mark] == label
        known = USUALLY_KNOWN * (label != NO_LABEL)
        self.usual_names = known * self.same + (1 - known) / (len(table.labels) - 1)
        person = seats.person[marks.seat[mark]]
        self.names = [
            Rate(marks.label[mark], label, *whose, apart=seats.site[marks.seat[mark]])
            for whose in ((), (person,))
        ]
        self.mark = mark[: len(self.held)]

    def votes(self) -> Floats:
        """The share of its document's annotators who marked exactly each candidate."""
        marks, candidates, at = self.table.marks, self.table.candidates, self.candidate
        exact = (marks.first[self.mark] == candidates.first[at]) & self.same[: len(at)]
        exact &= marks.after[self.mark] == candidates.after[at]
        return total(at, exact, len(self.first)) / self.table.crowd[candidates.site]

    def evidence(self, beliefs: Floats) -> dict[str, Floats]:
        """Log likelihood ratios of each candidate against no span on its tokens."""
        inside = covering(self.first, self.after, beliefs, self.cells)
        opens = total(self.first, beliefs, self.cells)
        places = np.clip([1 - inside, opens, inside - opens], 0, 1)
        weights = np.append(places[:, self.cell], self.rest)
        pooled, personal, local = self.draws
        chances = pooled(weights, self.usual_draws, EVERYONE)
        chances = local(weights, personal(weights, chances, PERSON), DOCUMENT)
        logs = np.log(chances[: 3 * len(self.cell)]).reshape(3, -1)
        outside, first, further = (total(self.cell, row, self.cells) for row in logs)
        edges = (first - outside)[self.first] + between(
            further - outside, self.first + 1, self.after
        )

        weights = np.append(beliefs[self.candidate], 1 - inside[self.opening])
        pooled, personal = self.names
        logs = np.log(personal(weights, pooled(weights, self.usual_names, EVERYONE), PERSON))
        true, spurious = np.split(logs, [len(self.held)])
        labels = total(self.candidate, true - spurious[self.held], len(self.first))
        return {"drawn": edges, "named": labels}
