import tracemalloc
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging import lattice as module
from tagging.lattice import Lattice, TagSet
from tagging.schemes import SCHEMES, decode

cases = st.tuples(
    st.lists(st.integers(0, 4), max_size=4), st.booleans(), st.booleans(), st.integers(0, 999)
)


def problem(lengths, token_tags, masked, seed):
    random = np.random.default_rng(seed)
    tagset = TagSet(["A", "B"], token_tags=token_tags)
    emissions = 3 * random.normal(size=(sum(lengths), len(tagset)))
    allowed = random.random(emissions.shape) < (0.6 if masked else 1)
    allowed[:, 0] = True
    return tagset, emissions, tagset.legal + random.normal(size=tagset.legal.shape), allowed


def every_path(lengths, emissions, transitions, allowed):
    """For each sentence with tokens: its number, its first token, and every path's score."""
    scores = np.where(allowed, emissions, -np.inf)
    for at, length in enumerate(lengths):
        first = sum(lengths[:at])
        paths = {
            path: sum(scores[first + t, tag] for t, tag in enumerate(path))
            + sum(transitions[pair] for pair in pairwise([-1, *path, -1]))
            for path in product(range(emissions.shape[1]), repeat=length)
        }
        if length:
            yield at, first, paths


@pytest.mark.parametrize("few_tags", [0, 64])
@given(case=cases)
def test_viterbi_finds_the_best_of_all_paths(few_tags, case):
    _, emissions, transitions, allowed = problem(*case)
    lattice = Lattice(case[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "FEW_TAGS", few_tags)
        tags = lattice.viterbi(emissions, transitions, allowed)
    scores = lattice.path_scores(emissions, transitions, tags)
    for at, first, paths in every_path(case[0], emissions, transitions, allowed):
        best = max(paths, key=paths.get)
        assert tuple(tags[first : first + len(best)]) == best
        assert scores[at] == pytest.approx(paths[best])


@given(cases)
def test_forward_backward_sums_all_paths(case):
    tagset, emissions, transitions, allowed = problem(*case)
    lattice = Lattice(case[0])
    found = lattice.posterior(emissions, transitions, allowed)
    marginals, counts, chances = np.zeros_like(emissions), np.zeros_like(transitions), {}
    for at, first, paths in every_path(case[0], emissions, transitions, allowed):
        total = np.logaddexp.reduce(list(paths.values()))
        assert found.log_totals[at] == pytest.approx(total)
        for path, score in paths.items():
            if not (chance := np.exp(score - total)):
                continue
            marginals[first + np.arange(len(path)), path] += chance
            for pair in pairwise([-1, *path, -1]):
                counts[pair] += chance
            names = [f"S-{tagset.names[tag]}" if case[1] else tagset.names[tag] for tag in path]
            for start, end, label in decode(names):
                chunk = (first + start, first + end, label)
                chances[chunk] = chances.get(chunk, 0) + chance
    assert found.marginals == pytest.approx(marginals)
    assert found.counts == pytest.approx(counts)
    tags = lattice.viterbi(emissions, transitions, allowed)
    expected = [chances[chunk] for chunk in tagset.chunks(tags)]
    assert found.confidences(tagset, tags) == pytest.approx(expected)


def test_scores_that_beg_for_an_illegal_path_do_not_get_it():
    tagset = TagSet(["A"])
    emissions = np.array([[-5000.0, -4000, 0], [0, -5000, -5000], [-4000, -5000, 0]])
    tags = Lattice([3]).viterbi(emissions, tagset.legal)
    assert not SCHEMES["bio"].repairs([tagset.names[tag] for tag in tags])
    assert Lattice([3]).posterior(emissions, tagset.legal).marginals.sum(1) == pytest.approx(1)


def test_a_long_sentence_with_many_labels_needs_no_table_of_pairs_for_each_token():
    tagset = TagSet([f"L{number}" for number in range(300)])
    emissions = np.random.default_rng(0).normal(size=(1000, len(tagset)))
    tracemalloc.start()
    tags = Lattice([1000]).viterbi(emissions, tagset.legal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not SCHEMES["bio"].repairs([tagset.names[tag] for tag in tags])
    assert peak < 5 * emissions.nbytes
