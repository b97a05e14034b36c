"""Finding a phrase whatever its case, in the database and in a text, with the same result."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import regex
from django.db.models import F, Q

from annotation.models.lookups import Like
from tagging.spans import Range
from tagging.text.graphemes import MARK
from tagging.text.words import LETTER

_LAST_CASED = 0x1E943  # Adlam's last small letter
_MID_WORD = regex.compile(rf"(?<=[{LETTER}{MARK}]){LETTER}|[{MARK}]", regex.VERSION1)


class Phrase:
    """Literal text. Its accents may be composed or not, and its letters of either case."""

    def __init__(self, text: str) -> None:
        forms = (unicodedata.normalize("NFD", text), unicodedata.normalize("NFC", text), text)
        self._spellings = list(dict.fromkeys(forms))
        self.pattern = re.compile("|".join(map(_regex, self._spellings)))

    def places(self, text: str, offset: int = 0, *, inside: bool = False) -> Iterator[Range]:
        """Where it occurs as whole words or, with `inside`, at all. No two overlap."""
        while match := self.pattern.search(text, offset):
            if inside or not any(_MID_WORD.match(text, edge) for edge in match.span()):
                yield Range(*match.span())
                offset = match.end()
            else:
                offset = match.start() + 1

    def within(self, column: str) -> Q:
        """The rows whose column holds the phrase."""
        found = Q()
        for spelling in self._spellings:
            pieces = ["_" if _is_foreign(c) else re.sub(r"[\\%_]", r"\\\g<0>", c) for c in spelling]
            quick = Q(Like(F(column), f"%{''.join(pieces)}%"))
            exact = Q(**{f"{column}__regex": _regex(spelling)})
            found |= quick & exact if "_" in pieces else quick
        return found


def _is_foreign(character: str) -> bool:
    """Whether it has another case that LIKE does not know of."""
    return not character.isascii() and len(_cases(character)) > 1


def _regex(text: str) -> str:
    """Each letter's cases are spelled out, so that Python and PostgreSQL read it alike."""
    return "".join(f"[{_cases(c)}]" if len(_cases(c)) > 1 else re.escape(c) for c in text)


def _cases(character: str) -> str:
    if character.lower() == character.upper():
        return character
    return character.lower() + character.upper() if character.isascii() else _alike(character)


@cache
def _alike(letter: str) -> str:
    """More than upper and lower case, since Greek has three sigmas."""
    return "".join(re.findall(letter, _cased_letters(), re.IGNORECASE))


@cache
def _cased_letters() -> str:
    return "".join(c for c in map(chr, range(_LAST_CASED + 1)) if c.lower() != c.upper())
