"""Sparse matrices of ones, which is all that features need.

SciPy's would make an installation 138 MB larger. Here a product is rows looked up and added.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from tagging.lattice import Ints, Weights

AT_ONCE = 8192  # rows looked up, so that they stay in the processor's cache

# Some rows of a matrix, and a table with a column for each, which lists where its ones are.
Band = tuple[Ints | slice, Ints]


class Ones:
    def __init__(self, bands: Iterable[Band], shape: tuple[int, int]) -> None:
        self._bands, self.shape = list(bands), shape

    @classmethod
    def stacked(cls, tables: Sequence[Ints], width: int) -> Self:
        """The matrix whose rows, in order, have their ones where the tables' columns say."""
        bands: list[Band] = []
        height = 0
        for table in tables:
            for part in np.array_split(table, table.size // AT_ONCE + 1, axis=1):
                bands.append((slice(height, height := height + part.shape[1]), part.copy()))
        return cls(bands, (height, width))

    def __matmul__(self, values: Weights) -> Weights:
        product = np.zeros((self.shape[0], values.shape[1]), np.float32)
        for rows, table in self._bands:
            product[rows] += values.take(table, axis=0).sum(axis=0)
        return product

    @cached_property
    def transposed(self) -> "Ones":
        return Ones(self._bands_of_columns(), self.shape[::-1])

    def _bands_of_columns(self) -> Iterator[Band]:
        """Columns with equally many ones share a table."""
        every = np.arange(self.shape[0])
        rows = np.concatenate([np.tile(every[at], len(table)) for at, table in self._bands])
        columns = np.concatenate([table.ravel() for _, table in self._bands])
        rows, counts = rows[np.argsort(columns, kind="stable")], np.bincount(columns)
        firsts = np.cumsum(counts) - counts
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for some in np.array_split(alike, min(len(alike), len(alike) * count // AT_ONCE + 1)):
                for places in np.array_split(np.arange(count), count // AT_ONCE + 1):
                    yield some, rows[firsts[some] + places[:, None]]
