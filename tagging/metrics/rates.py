"""Precision, recall and F1 from counts, and their bootstrap over documents."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

# How many documents had each row of (matches, spans on both sides), or of several such pairs.
# Documents with equal counts are interchangeable, so this stays small however many there are.
Documents = Counter[tuple[int, ...]]


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def rates(right: int, predicted: int, gold: int, found: int | None = None) -> dict[str, Any]:
    """As in conlleval, a rate over nothing is 0; with no span on either side, none is defined.

    `found` is the number of gold spans found, where matching is not one to one.
    """
    precision = right / predicted if predicted else 0.0
    recall = (right if found is None else found) / gold if gold else 0.0
    f1 = 2 * precision * recall / (precision + recall) if right else 0.0
    scores = {"precision": precision, "recall": recall, "f1": f1}
    counts = {"support": gold, "predicted": predicted, "correct": right}
    return (scores if predicted or gold else dict.fromkeys(scores)) | counts


def resampled_f1(documents: Documents) -> NDArray[np.float64] | None:
    """Each pair of counts' F1 (columns) in each resample (rows). One document gives no spread."""
    if documents.total() < 2:
        return None
    rows, times = (np.array(part) for part in zip(*sorted(documents.items()), strict=True))
    random = np.random.default_rng(0)
    sums = random.multinomial(times.sum(), times / times.sum(), RESAMPLES) @ rows
    sums = sums[(sums[:, 1::2] > 0).all(axis=1)]
    return 2.0 * sums[:, ::2] / sums[:, 1::2] if len(sums) else None


def interval(samples: NDArray[np.float64] | None) -> list[float] | None:
    """The central 95%."""
    return None if samples is None else [float(x) for x in np.quantile(samples, [0.025, 0.975])]
