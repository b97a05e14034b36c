"""A learning curve as SVG."""

import math
from collections.abc import Sequence
from typing import Any

from django import template

from annotation.domain.taggers.versions import Point

register = template.Library()

WIDTH, HEIGHT = 560, 210
LEFT, RIGHT, TOP, BOTTOM = 36, 540, 10, 170


@register.inclusion_tag("taggers/curve.html")
def learning_curve(points: Sequence[Point]) -> dict[str, Any]:
    """F1 by the number of training documents, with a band for its interval."""
    if not points:
        return {}
    spreads = [point.interval or (point.f1, point.f1) for point in points]
    step = _round_step(max(point.documents for point in points) / 5)
    most = step * max(1, math.ceil(max(point.documents for point in points) / step))
    floor = 20 * min(4, int(5 * min(low for low, _ in spreads)))

    def x(documents: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * documents / most)

    def y(f1: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (100 * f1 - floor) / (100 - floor))

    def line(scores: Sequence[float]) -> list[str]:
        return [f"{x(point.documents)},{y(f1)}" for point, f1 in zip(points, scores, strict=True)]

    lows, highs = zip(*spreads, strict=True)
    return {
        "box": {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "bottom": BOTTOM},
        "rows": [(y(at / 100), at) for at in range(floor, 101, 20 if floor < 40 else 10)],
        "columns": [(x(at), at) for at in range(0, most + 1, step)],
        "line": " ".join(line([point.f1 for point in points])),
        "band": " ".join(line(highs) + line(lows)[::-1]),
        "dots": [(x(point.documents), y(point.f1), point) for point in points],
        "last": points[-1],
    }


def _round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20 and so on that is at least so much."""
    power = int(10 ** math.floor(math.log10(max(least, 1))))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least)
