from itertools import combinations, pairwise

import numpy as np
import pytest

from tagging.proposals.segments import Segments


@pytest.mark.parametrize("seed", range(10))
def test_sums_and_maxima_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 6, 4)
    site = np.sort(rng.integers(0, 4, 20))
    first = rng.integers(0, lengths[site])
    after = rng.integers(first + 1, lengths[site] + 1)
    scores = rng.normal(0, 2, 20)
    segments = Segments(lengths, site, first, after)
    (beliefs, totals), (chosen, best) = segments.posterior(scores), segments.best(scores)
    for at in range(4):
        own = sorted(np.flatnonzero(site == at), key=first.__getitem__)
        weights = {
            reading: np.exp(scores[list(reading)].sum())
            for size in range(6)
            for reading in combinations(own, size)
            if all(after[a] <= first[b] for a, b in pairwise(reading))
        }
        whole = sum(weights.values())
        assert np.exp([totals[at], best[at]]) == pytest.approx([whole, max(weights.values())])
        assert tuple(each for each in own if chosen[each]) == max(weights, key=weights.get)
        for each in own:
            held = sum(weight for reading, weight in weights.items() if each in reading)
            assert beliefs[each] == pytest.approx(held / whole)
