"""Grouping and smoothed rates, for whole arrays at once."""

import numpy as np

from tagging.lattice import Floats, Ints, Mask


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """For items that have so many parts each: every part's item, and its place in that item."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - offsets(counts)[owner]


def offsets(counts: Ints) -> Ints:
    """Where each item starts, when their parts lie end to end."""
    return np.cumsum(counts) - counts


def members(group_of: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """A join. `group_of` is sorted: each place in `groups`, beside each item of its group."""
    first, after = np.searchsorted(group_of, groups), np.searchsorted(group_of, groups, "right")
    owner, place = spread(after - first)
    return owner, first[owner] + place


def groups(*keys: Ints | Mask) -> Ints:
    """A number from 0 for each distinct combination of keys. No key is negative."""
    combined = np.zeros(len(keys[0]), dtype=np.intp)
    for key in keys:
        width = int(key.max(initial=0)) + 1
        if int(combined.max(initial=0)) * width >= 2**62:
            combined = groups(combined)
        combined = combined * width + key
    if combined.max(initial=0) < 4 * len(combined):  # few enough to number without sorting
        numbers: Ints = np.cumsum(np.bincount(combined) > 0) - 1
        return numbers[combined]
    return np.unique(combined, return_inverse=True)[1]


def total(group: Ints, weights: Floats | Mask, size: int = 0) -> Floats:
    """The sum of the weights in each group."""
    return np.bincount(group, weights, size).astype(float, copy=False)


def between(values: Floats, first: Ints, after: Ints) -> Floats:
    """The sum of each range of the values."""
    sums: Floats = np.append(0.0, np.cumsum(values))
    return sums[after] - sums[first]


def covering(first: Ints, after: Ints, weights: Floats, size: int) -> Floats:
    """For each place, the weight of the ranges that hold it, up to 1."""
    change = total(first, weights, size + 1) - total(after, weights, size + 1)
    return np.clip(np.cumsum(change[:-1]), 0, 1)


class Rate:
    """How often each row's outcome comes about among the rows with the same conditions.

    Rows that share its number in `apart` are left out, so that nothing vouches for itself.
    """

    def __init__(self, outcome: Ints | Mask, *conditions: Ints | Mask, apart: Ints) -> None:
        given = groups(*conditions)
        both = given, groups(given, outcome)
        # Narrow numbers, since these are most of the memory of a large layer.
        self.groups = [each.astype(np.int32) for each in both]
        self.own = [groups(apart, each).astype(np.int32) for each in both]

    def __call__(self, weights: Floats, prior: Floats | float, strength: float) -> Floats:
        """The rates under the rows' weights, as if `strength` more rows had the prior rate."""
        trials, hits = (
            np.bincount(group, weights).take(group) - np.bincount(own, weights).take(own)
            for group, own in zip(self.groups, self.own, strict=True)
        )
        rates: Floats = (np.maximum(hits, 0) + strength * prior) / (trials + strength)
        return rates
