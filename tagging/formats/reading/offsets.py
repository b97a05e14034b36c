"""How other tools count characters, and which count a file's quotes bear out.

Goldspan counts Unicode code points. A browser or Java counts an emoji as two, and some tools count
a Windows line end as one, so each span after the first of those would land beside its words.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex

from tagging.errors import InputError, shorten
from tagging.spans import Offsets

ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CRLF = re.compile("\r\n")


class Counting(NamedTuple):
    name: str
    # The start, the end and the count of each piece that does not count as its code points.
    pieces: Callable[[str], Iterable[tuple[int, int, int]]]


def _emoji(text: str) -> list[tuple[int, int, int]]:
    return [] if text.isascii() else [(*found.span(), 2) for found in ASTRAL.finditer(text)]


def _line_ends(text: str) -> list[tuple[int, int, int]]:
    return [(*found.span(), 1) for found in _CRLF.finditer(text)]


def _clusters(text: str) -> list[tuple[int, int, int]]:
    if text.isascii():
        return _line_ends(text)
    return [(*found.span(), 1) for found in regex.finditer(r"\X", text) if len(found[0]) > 1]


CODE_POINTS = Counting("code points", lambda text: ())
UTF16 = Counting("UTF-16 code units", _emoji)
LF = Counting("code points, with CRLF as one", _line_ends)
UTF16_LF = Counting(
    "UTF-16 code units, with CRLF as one", lambda text: sorted(_emoji(text) + _line_ends(text))
)
GRAPHEMES = Counting("grapheme clusters", _clusters)
AFTER_MARK = Counting("code points, from the byte order mark", lambda text: [(0, 0, 1)])
USUAL = (CODE_POINTS, UTF16, LF, UTF16_LF)


class Ruler:
    """Converts between one counting's offsets into a text and code points."""

    def __init__(self, text: str, counting: Counting) -> None:
        self.text, self.counting = text, counting
        # Where each piece ends in both counts, and where it starts in theirs.
        self._ours, self._theirs = [0], [0]
        self._starts: list[int] = []
        for start, end, width in counting.pieces(text):
            self._starts.append(self._theirs[-1] + start - self._ours[-1])
            self._theirs.append(self._starts[-1] + width)
            self._ours.append(end)

    def theirs(self, offset: int) -> int:
        at = bisect_right(self._ours, offset) - 1
        return self._theirs[at] + offset - self._ours[at]

    def range(self, start: int, end: int) -> Offsets:
        """A file's range in code points."""
        if not 0 <= start < end:
            raise InputError(f"The span from {start} to {end} is empty or reversed.")
        first, after = (self._place(start), self._place(end)) if self._starts else (start, end)
        if first is None or after is None:
            raise InputError(
                f"The span from {start} to {end} cuts a character in two, counting "
                f"{self.counting.name}."
            )
        if after > len(self.text):
            raise InputError(
                f"The span from {start} to {end} ends past the text, which has "
                f"{self.theirs(len(self.text))} {self.counting.name}."
            )
        return first, after

    def _place(self, offset: int) -> int | None:
        at = bisect_right(self._theirs, offset) - 1
        if at < len(self._starts) and offset > self._starts[at]:
            return None
        return self._ours[at] + offset - self._theirs[at]


class Quote(NamedTuple):
    """The pieces of a span as a file counts them, and the words that it says are there."""

    ranges: Sequence[Offsets]
    words: str | None


class Misquoted(InputError):
    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position  # among the quotes


def ruler_for(
    text: str, quotes: Sequence[Quote], notes: list[str], countings: Sequence[Counting] = USUAL
) -> Ruler:
    """The first counting that puts every quote on its words. The first is the format's own."""
    faults = []
    for counting in countings:
        ruler = Ruler(text, counting)
        try:
            _check(ruler, quotes)
        except Misquoted as fault:
            faults.append(fault)
            if all(quote.words is None for quote in quotes):
                break  # nothing could bear another counting out
        else:
            if faults:
                notes.append(f"Read the offsets as {counting.name}: the quotes match that way.")
            return ruler
    # The counting that got furthest is the file's, so its fault is the real one.
    raise max(faults, key=lambda fault: fault.position)


def _check(ruler: Ruler, quotes: Sequence[Quote]) -> None:
    for position, (ranges, words) in enumerate(quotes):
        try:
            found = " ".join([ruler.text[slice(*ruler.range(*each))] for each in ranges])
        except InputError as error:
            raise Misquoted(position, str(error)) from None
        if words is not None and words != found and _visible(words) != _visible(found):
            raise Misquoted(
                position,
                f"The span from {ranges[0][0]} to {ranges[-1][1]} quotes “{shorten(words)}”, but "
                f"the text there is “{shorten(found)}”. Was the text changed after it was marked?",
            )


def _visible(quote: str) -> list[str]:
    """Tools respell whitespace in quotes: brat writes a line break as a space, Label Studio \\n."""
    return quote.replace("\\n", " ").split()
