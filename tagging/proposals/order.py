"""Which conflicts to ask about first."""

from hashlib import blake2b

import numpy as np

from tagging.lattice import Floats, Ints, Mask
from tagging.proposals.counting import spread, total

REACH = 0.6  # how much it counts that an answer will also move the doubt about the same phrase
VARIETY = 0.1  # how much each conflict yields to those ahead of it in its document
CHECK_EVERY = 10
MOSTLY = 0.8  # a spot check that is skipped does not void those after it


def lot(text: str, start: int) -> int:
    """A random number for a place in a document, which is the same at every refresh."""
    near = f"{len(text)} {start} {text[max(0, start - 40) : start + 40]}"
    return int.from_bytes(blake2b(near.encode(errors="replace"), digest_size=6).digest())


def spot_checks(lots: Ints, decided: Mask) -> Mask:
    """The decided conflicts that are a fair sample: the lowest lots, as far as they were taken."""
    order = np.argsort(lots, kind="stable")
    taken = np.cumsum(decided[order]) >= MOSTLY * np.arange(1, len(lots) + 1)
    checks: Mask = decided & (lots <= lots[order][taken].max(initial=-1))
    return checks


def priorities(doubt: Floats, phrase: Ints, document: Ints, lots: Ints, *, taught: int) -> Floats:
    """Each conflict's place in the queue, from 0 up to 1.

    The least certain go first, above all where the phrase is in doubt elsewhere too; but one of
    each phrase, since its answer may settle the rest. Every tenth is a spot check, taken in the
    order of the lots, so that confident proposals are also put to the test.
    """
    worth = doubt * (1 + total(phrase, doubt)[phrase] - doubt) ** REACH
    worth /= 1 + _ranks(phrase, worth)
    worth /= (1 + _ranks(document, worth)) ** VARIETY
    size = len(doubt)
    # Counted from the decisions so far, or a refresh after each one would never reach a check.
    checks = (np.arange(size) + taught + 1) % CHECK_EVERY == 0
    drawn = np.argsort(lots, kind="stable")[: checks.sum()]
    worth[drawn] = -1
    places = np.empty(size)
    places[drawn] = np.flatnonzero(checks)
    places[np.argsort(-worth, kind="stable")[: size - len(drawn)]] = np.flatnonzero(~checks)
    return places / size


def _ranks(group: Ints, worth: Floats) -> Ints:
    """How many of its group are worth more than each."""
    ranks = np.empty_like(group)
    ranks[np.lexsort((-worth, group))] = spread(np.bincount(group))[1]
    return ranks
