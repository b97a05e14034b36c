"""Normalization as ordered steps, each of which remembers where it changed the text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from tagging.spans import Offsets

Form = Literal["NFC", "NFKC"]
Change = tuple[int, int, str]  # a range of a step's input, and what takes its place

# Reordering a pile of accents takes quadratic time, and no writing stacks more than a few.
LONGEST_PILE = 128


class Step(NamedTuple):
    description: str
    changes: Callable[[str], Iterable[Change]]


def _replacing(pattern: str, replace: Callable[[str], str]) -> Callable[[str], Iterator[Change]]:
    compiled = re.compile(pattern)
    return lambda text: ((*found.span(), replace(found[0])) for found in compiled.finditer(text))


def _composing(form: Form, text: str) -> Iterator[Change]:
    if unicodedata.is_normalized(form, text):
        return
    # An ASCII character never combines with what comes before it.
    for run in re.finditer(r"[\0-\x7f]?[^\0-\x7f]+", text):
        if not unicodedata.is_normalized(form, run[0]):
            for start, end in _units(form, text, *run.span()):
                yield start, end, unicodedata.normalize(form, text[start:end])


def _units(form: Form, text: str, start: int, end: int) -> Iterator[Offsets]:
    """The shortest pieces that normalize on their own as they do together."""
    normal = partial(unicodedata.normalize, form)
    for at in range(start + 1, end):
        if at - start < LONGEST_PILE:
            unit, following = text[start:at], text[at]
            if unicodedata.combining(unicodedata.normalize("NFKD", following)[0]):
                continue
            if normal(unit + following) != normal(unit) + normal(following):
                continue
        yield start, at
        start = at
    yield start, end


def _one_space(run: str) -> str:
    return "\n" * min(len(f"{run}.".splitlines()) - 1, 2) or " "


STEPS = {
    "nfc": Step(
        "Writes each accented letter in one way (Unicode NFC).", partial(_composing, "NFC")
    ),
    "nfkc": Step(
        "As nfc, and makes ligatures, wide letters and the like plain: ﬁ is fi (Unicode NFKC).",
        partial(_composing, "NFKC"),
    ),
    "casefold": Step(
        "Removes case: Straße is strasse.", _replacing(r"[A-Z]|[^\0-\x7f]", str.casefold)
    ),
    "whitespace": Step(
        "Makes each run of whitespace one space, one line break or one blank line.",
        _replacing(r"\s{2,}|[^\S \n]", _one_space),
    ),
    "quotes": Step(
        "Makes curly and angled quotes and apostrophes straight.",
        _replacing("[‘’‚‛‹›ʼ“”„‟«»]", lambda quote: '"' if quote in "“”„‟«»" else "'"),
    ),
    "dashes": Step(
        "Makes dashes and the minus sign hyphens.",
        _replacing("[\u2010-\u2015\u2212\u2e3a\u2e3b\ufe58\ufe63\uff0d]", lambda _: "-"),
    ),
    "invisible": Step(
        "Removes soft hyphens, zero-width spaces, direction marks and control characters.",
        # The joiners U+200C and U+200D stay: they spell words in Persian, and emoji.
        _replacing(
            "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f"
            "\u202a-\u202e\u2060-\u2064\u2066-\u206f\ufeff]+",
            lambda _: "",
        ),
    ),
}


class _Map:
    """Applies one step's changes, and leads from a place in the result back to its input."""

    def __init__(self, text: str, changes: Iterable[Change]) -> None:
        # One character in place of one other moves nothing, so it is not listed.
        self.starts, self.ends, self.sources = [-1], [-1], [(-1, -1)]
        pieces: list[str] = []
        done = shift = 0
        for start, end, new in changes:
            if new == text[start:end]:
                continue
            pieces += text[done:start], new
            done = end
            if len(new) != 1 or end - start != 1:
                self.starts.append(start + shift)
                shift += len(new) - (end - start)
                self.ends.append(end + shift)
                self.sources.append((start, end))
        self.text = "".join(pieces) + text[done:]

    def back(self, start: int, end: int) -> Offsets:
        first = bisect_right(self.starts, start) - 1
        last = bisect_left(self.starts, end) - 1
        past = start - self.ends[first]
        return (
            self.sources[first][0] if past < 0 else self.sources[first][1] + past,
            self.sources[last][1] + max(end - self.ends[last], 0),
        )


@dataclass(frozen=True)
class Normalized:
    """A normalized text, with the way back to its source."""

    text: str
    maps: Sequence[_Map]

    def source(self, ranges: list[Offsets]) -> list[Offsets]:
        """For each range of the normalized text, the source characters that it came from."""
        for each in reversed(self.maps):
            ranges = [each.back(start, end) for start, end in ranges]
        return ranges


def normalize(text: str, steps: Sequence[str]) -> Normalized:
    maps = []
    for name in steps:
        applied = _Map(text, STEPS[name].changes(text))
        text = applied.text
        if len(applied.starts) > 1:
            maps.append(applied)
    return Normalized(text, maps)


def form_of(word: str, steps: Sequence[str]) -> str:
    """A token as normalized."""
    if not steps:
        return word
    form = normalize(word, steps).text
    # NFKC can bring spaces in, and a token must never vanish or fill two columns of a file.
    space = " " if len(word.split()) > 1 else ""
    return space.join(form.split()) or word
