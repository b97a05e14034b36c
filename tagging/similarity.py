"""Finding texts that are nearly alike, in near-linear time, by MinHash of their word pairs."""

from array import array
from collections.abc import Iterator
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from tagging.text.words import UNSPACED

Rows = NDArray[np.intp]

THRESHOLD = 0.7  # the share of their word pairs that two texts have in common, as estimated
HASHES = 64  # of 16 bits each, so four of them make a band that is one 64-bit number
TRIED = 8  # texts compared in each shared band, which keeps form letters from being quadratic
BATCH = 50_000
WORD = regex.compile(rf"[\w--[{UNSPACED}]]+|[{UNSPACED}\p{{So}}]", regex.VERSION1)
# The legacy generator, because its stream is the same in every NumPy.
FACTORS = np.random.RandomState(0).randint(0, 2**64, HASHES, dtype=np.uint64) | np.uint64(1)


class Signatures:
    """A signature of 128 bytes for each text, numbered in the order in which they were added."""

    def __init__(self) -> None:
        self._signed = bytearray()
        self._words = array("Q")
        self._starts: list[int] = []

    def add(self, text: str) -> None:
        self._starts.append(len(self._words))
        self._words.extend(map(crc32, map(str.encode, WORD.findall(text) or [text])))
        if len(self._words) > BATCH:
            self._sign()

    def _sign(self) -> None:
        words = np.array(self._words, dtype=np.uint64)
        before = np.roll(words, 1)
        before[self._starts] = 0
        pairs = (before << np.uint64(32) | words) * FACTORS[0]
        pairs ^= pairs >> np.uint64(29)
        least = [np.minimum.reduceat(pairs * factor, self._starts) for factor in FACTORS]
        # Middle bits, since a minimum's top bits are nearly always zero.
        self._signed += (np.stack(least, axis=1) >> np.uint64(24)).astype(np.uint16).tobytes()
        self._words, self._starts = array("Q"), []

    def matches(self, asked: Rows, among: Rows) -> Iterator[tuple[int, int, float]]:
        """For each asked text that has one, a text like it and how alike they are."""
        if self._starts:
            self._sign()
        signatures = np.frombuffer(self._signed, dtype=np.uint16).reshape(-1, HASHES)
        for band in signatures.view(np.uint64).T:
            ordered = among[np.argsort(band[among], kind="stable")]
            keys = band[ordered]
            unmatched = np.ones(len(asked), dtype=bool)
            first, after = (np.searchsorted(keys, band[asked], side) for side in ("left", "right"))
            for step in range(TRIED):
                at = np.flatnonzero(unmatched & (first + step < after))
                rows, others = asked[at], ordered[first[at] + step]
                alike = (signatures[rows] == signatures[others]).mean(axis=1)
                hit = alike >= THRESHOLD
                unmatched[at[hit]] = False
                yield from zip(*(each[hit].tolist() for each in (rows, others, alike)), strict=True)
            asked = asked[unmatched]
