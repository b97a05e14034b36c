"""L-BFGS in single precision, which fits both the CRF and the ranker of proposals."""

from collections import deque
from collections.abc import Callable

import numpy as np

from tagging.lattice import Weights

MEMORY = 8  # steps
LONGEST_MOVE = 10  # of any one parameter: a wild trial would overflow the loss
ENOUGH_DESCENT = 1e-4  # Armijo's share of the descent that the slope promises
SETTLED = 1e-5  # a step that gains less than this share of the loss is the last

Loss = Callable[[Weights], tuple[float, Weights]]  # with its gradient


def minimize(
    loss: Loss, size: int, steps: int, progress: Callable[[float], None] = lambda _: None
) -> Weights:
    point = np.zeros(size, np.float32)
    value, gradient = loss(point)
    history: deque[tuple[Weights, Weights, float]] = deque(maxlen=MEMORY)
    for step in range(steps):
        if not gradient.any():
            break
        move = _direction(gradient, history)
        move *= min(1, LONGEST_MOVE / float(np.abs(move).max()))
        for _ in range(20):
            tried = point + move
            new_value, new_gradient = loss(tried)
            if new_value <= value + ENOUGH_DESCENT * float(gradient @ move):
                break
            move *= 0.3
        else:
            break  # rounding hides whatever descent is left
        change = new_gradient - gradient
        if (curvature := float(move @ change)) > 0:
            history.append((move, change, curvature))
        settled = value - new_value < SETTLED * abs(value)
        point, value, gradient = tried, new_value, new_gradient
        progress((step + 1) / steps)
        if settled:
            break
    return point


def _direction(gradient: Weights, history: deque[tuple[Weights, Weights, float]]) -> Weights:
    """The two-loop recursion (Nocedal 1980)."""
    direction, shares = -gradient, []
    if not history:
        direction /= np.linalg.norm(gradient)
        return direction
    for move, change, curvature in reversed(history):
        shares.append(float(move @ direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(change @ direction) / curvature) * move
    return direction
