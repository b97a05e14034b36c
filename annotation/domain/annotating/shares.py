"""Choosing a share of tasks: evenly spread, and the same every time."""

from enum import Enum


class Share(Enum):
    """Each has its own irrational stride, so that no choice follows from another."""

    BLIND = (5**0.5 - 1) / 2
    DOUBLED = 2**0.5 - 1
    REVIEWED = 3**0.5 - 1

    def includes(self, number: int, share: float) -> bool:
        stride: float = self.value
        return number * stride % 1 < share
