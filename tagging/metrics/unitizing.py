"""Krippendorff's unitizing alpha (Content Analysis, 2004), over characters.

The documents form the continuum, and a gap ends where its document does, so their order does not
matter and each may have its own annotators.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tagging.spans import Offsets, Span


class Unitizing:
    def __init__(self) -> None:
        self.lengths: Counter[int] = Counter()  # of documents, once for each annotator
        self.units: dict[str, Counter[int]] = defaultdict(Counter)
        # A label's gaps are these plus `lengths`: a document without the label is one whole gap.
        self.gaps: dict[str, Counter[int]] = defaultdict(Counter)
        self.observed: dict[str, float] = defaultdict(float)

    def add(self, length: int, annotations: Sequence[Sequence[Span]]) -> None:
        self.lengths[length] += len(annotations)
        marked = [_units(spans) for spans in annotations]
        for by_label in marked:
            for label, ranges in by_label.items():
                units, gaps, reach = self.units[label], self.gaps[label], 0
                for start, end in ranges:
                    units[end - start] += 1
                    gaps[start - reach] += 1
                    reach = end
                gaps[length - reach] += 1
                gaps[length] -= 1
        for ours, theirs in combinations(marked, 2):
            if ours != theirs:
                for label in ours.keys() | theirs.keys():
                    distance = _distance(ours.get(label, ()), theirs.get(label, ()))
                    self.observed[label] += 2 * distance / (len(marked) - 1)

    def absorb(self, other: "Unitizing") -> None:
        self.lengths.update(other.lengths)
        for label in other.units:
            self.units[label].update(other.units[label])
            self.gaps[label].update(other.gaps[label])
            self.observed[label] += other.observed[label]

    def disagreement(self) -> dict[str, tuple[float, float]]:
        """Each label's observed and expected disagreement, both times the continuum's length."""
        total = sum(length * count for length, count in self.lengths.items())
        found = {}
        for label, units in sorted(self.units.items()):
            size, count = np.array(list(units.items()), dtype=float).T
            gap, times = np.array([*self.gaps[label].items(), *self.lengths.items()], dtype=float).T
            room = np.array([np.maximum(gap - each + 1, 0) @ times for each in size])
            overlapping = (count.sum() - 1) / 3 * (2 * size**3 - 3 * size**2 + size)
            ways = total * (total - 1) - count @ (size * (size - 1))
            expected = 2 * count @ (overlapping + size**2 * room) / ways
            found[label] = self.observed[label] / total, float(expected)
        return found


def alpha(disagreements: Sequence[tuple[float, float]]) -> float | None:
    expected = sum(expected for _, expected in disagreements)
    return 1 - sum(observed for observed, _ in disagreements) / expected if expected else None


def _units(spans: Sequence[Span]) -> dict[str, list[Offsets]]:
    """Each label's ranges in order. The measure knows no nesting, so those that overlap join."""
    units: dict[str, list[Offsets]] = {}
    for start, end, label in sorted([(span.start, span.end, span.label or "") for span in spans]):
        ranges = units.get(label)
        if ranges is None:
            units[label] = [(start, end)]
        elif start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return units


def _distance(ours: Sequence[Offsets], theirs: Sequence[Offsets]) -> int:
    """The squared shifts of units that overlap, and the squared lengths of those that do not."""
    if ours == theirs:
        return 0
    distance, at = 0, 0
    alone = {*ours, *theirs}
    for start, end in ours:
        while at < len(theirs) and theirs[at][1] <= start:
            at += 1
        for next_at in range(at, len(theirs)):
            other = theirs[next_at]
            if other[0] >= end:
                break
            distance += (start - other[0]) ** 2 + (end - other[1]) ** 2
            alone.difference_update(((start, end), other))
    return distance + sum((end - start) ** 2 for start, end in alone)
