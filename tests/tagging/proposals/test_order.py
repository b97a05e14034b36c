import numpy as np

from tagging.proposals.order import priorities, spot_checks


def test_every_tenth_decision_is_a_spot_check_however_often_the_queue_is_refreshed():
    doubt, each = np.linspace(0.9, 0.01, 50), np.arange(50)
    lots = each[::-1]  # the surest proposal has the lowest lot
    heads = [priorities(doubt, each, each, lots, taught=taught).argmin() for taught in range(20)]
    assert heads == ([0] * 9 + [49]) * 2


def test_a_skipped_spot_check_does_not_void_the_later_ones():
    decided = np.isin(np.arange(100), [1, 2, 3, 4, 5, 6, 40, 70])
    assert np.flatnonzero(spot_checks(np.arange(100), decided)).tolist() == [1, 2, 3, 4, 5, 6]
