import numpy as np
import pytest

from tagging import sparse


@pytest.mark.parametrize("at_once", [3, 8192])
def test_products_are_those_of_the_dense_matrix(at_once, monkeypatch):
    monkeypatch.setattr(sparse, "AT_ONCE", at_once)
    random = np.random.default_rng(0)
    tables = [random.zipf(1.5, shape) % 40 for shape in [(5, 60), (1, 7), (2, 0)]]
    dense = np.array([np.bincount(row, minlength=50) for table in tables for row in table.T])
    ones = sparse.Ones.stacked(tables, 50)
    for ours, theirs in (ones, dense), (ones.transposed, dense.T):
        values = random.random((theirs.shape[1], 3), np.float32)
        assert ours @ values == pytest.approx(theirs @ values, rel=1e-5)
