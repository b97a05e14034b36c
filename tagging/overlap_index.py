"""Finding what overlaps a range without looking at everything."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic

from tagging.spans import R, Ranged


class OverlapIndex(Generic[R]):
    def __init__(self, ranges: Iterable[R]) -> None:
        self._ranges = sorted(ranges, key=lambda each: each.start)
        self._starts = [each.start for each in self._ranges]
        self._reach = list(accumulate((each.end for each in self._ranges), max))

    def at(self, place: Ranged) -> list[R]:
        """Those that overlap the place, by their start."""
        first = bisect_right(self._reach, place.start)
        last = bisect_left(self._starts, place.end, first)
        return [each for each in self._ranges[first:last] if each.end > place.start]
