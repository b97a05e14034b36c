"""What words look like: “ZX-47” has the shape “XX-dd” and the outline “X-d”."""

import re
from collections.abc import Sequence

# Lookaheads, so that a run is shortened by plain deletion, which `re` does without calling back.
_PAST_FOUR = re.compile(r"([^\n])(?=\1{4})")
_REPEATED = re.compile(r"([^\n])(?=\1)")


def shapes(words: Sequence[str]) -> list[str]:
    """Runs are cut at four, as in spaCy."""
    return _PAST_FOUR.sub("", _classes(words)).split("\n")[: len(words)]


def outlines(words: Sequence[str]) -> list[str]:
    return _REPEATED.sub("", _classes(words)).split("\n")[: len(words)]


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        letter = "X" if char.isupper() else "x"
        self[code] = letter if char.isalpha() else "d" if char.isdigit() else char
        return self[code]


_CLASSES = _Classes()


def _classes(words: Sequence[str]) -> str:
    """The class of each character, a word a line: one pass is much faster than one a word."""
    return "\n".join([word.replace("\n", " ") for word in words]).translate(_CLASSES)
