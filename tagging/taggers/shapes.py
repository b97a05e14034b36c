"""What words look like: “ZX-47” has the shape “XX-dd” and the outline “X-d”."""

import re
from collections.abc import Sequence
from functools import lru_cache

_PAST_FOUR = re.compile(r"(.)\1{4,}")
_REPEATED = re.compile(r"(.)\1+")


def shapes(words: Sequence[str]) -> list[str]:
    """Runs are cut at four, as in spaCy."""
    # One pass over all the words is much faster than one a word.
    joined = "\n".join(words)
    if joined.count("\n") >= len(words):
        joined = "\n".join(word.replace("\n", " ") for word in words)
    return list(map(_shape, joined.translate(_CLASSES).split("\n")[: len(words)]))


@lru_cache(maxsize=10_000)
def outline(shape: str) -> str:
    return _REPEATED.sub(r"\1", shape)


@lru_cache(maxsize=10_000)
def _shape(classes: str) -> str:
    return _PAST_FOUR.sub(r"\1\1\1\1", classes)


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        letter = "X" if char.isupper() else "x"
        self[code] = letter if char.isalpha() else "d" if char.isdigit() else char
        return self[code]


_CLASSES = _Classes()
