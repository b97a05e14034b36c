"""The heading that tokens and tags have when they come from a spreadsheet."""

import re
from typing import NamedTuple

from tagging.schemes import is_entity_tag

_TOKEN = re.compile(r"tokens?|words?|form")
_TAG = re.compile(r"(ner|pos|bio|iob)?[_ -]?(tags?|labels?)|ner|bio|iob")
_SENTENCE = re.compile(r"sent(?!iment)[\w #]*")
_TOP = 10  # lines in which it is looked for


class Heading(NamedTuple):
    line: int
    separator: str
    width: int
    token: int
    tag: int | None
    sentence: int | None  # the column that says which sentence each token is in


def heading_of(lines: list[str]) -> Heading | None:
    """It may stand under some titles, but under no tag."""
    for number, line in enumerate(lines[:_TOP], 1):
        if any(map(is_entity_tag, re.split(r'[\s,;"]+', line))) or line.startswith("#"):
            return None
        for separator in "\t,; " if number == 1 else "\t,;":
            cells = line.split() if separator == " " else line.split(separator)
            names = [cell.strip(' "').lower() for cell in cells]
            token, tag, sentence = (_column(each, names) for each in (_TOKEN, _TAG, _SENTENCE))
            keyed = sentence is not None and separator != " "
            if token is not None and (tag is not None or keyed) and "text" not in names:
                return Heading(number, separator, len(names), token, tag, sentence)
    return None


def _column(pattern: re.Pattern[str], names: list[str]) -> int | None:
    return next((at for at, name in enumerate(names) if pattern.fullmatch(name)), None)
