"""How the lines of a CoNLL file are cut into cells."""

import csv
import re
from typing import NamedTuple

from tagging.formats.conll.heading import Heading
from tagging.schemes import is_entity_tag

_GAP = re.compile(r"[ \t]+")
# A token and its tag as a spreadsheet saves them: in quotes, or with a comma or semicolon between.
_SAVED = re.compile(r'(?:"(?:[^"]|"")+"|[^\s"]+?)([,;]|\t(?="))("?)(?:O|[BIESLU]-[^",;\t]+)\2')
_SAMPLE = 200  # lines


class Dialect(NamedTuple):
    separator: str
    quoted: bool = False  # as in CSV

    def cells(self, line: str) -> list[str]:
        if self.quoted and len(line) < csv.field_size_limit():
            rows = csv.reader([line], delimiter=self.separator, skipinitialspace=True)
            return [cell.strip() for cell in next(rows)]
        if self.separator == "\t":
            return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
        return _GAP.split(line.strip(" \t"))

    def is_empty(self, line: str) -> bool:
        """A spreadsheet saves an empty row as its separators."""
        return not line.strip(f"{self.separator} ")


def dialect_of(lines: list[str], heading: Heading | None) -> Dialect:
    """Judged from some lines that hold a token."""
    if heading and heading.separator in ",;":
        return Dialect(heading.separator, quoted=True)
    sample = lines[:_SAMPLE]
    separators = [found[1] for line in sample if (found := _SAVED.fullmatch(line))]
    if separators and len(separators) * 2 >= len(sample):
        return Dialect(separators[0], quoted=True)
    tabbed = sum("\t" in line.strip() for line in lines)
    return Dialect("\t" if tabbed * 2 > len(lines) else " ")


def recut(line: str, width: int) -> list[str]:
    """A line that its file's dialect does not cut into `width` cells, cut another way."""
    if "\t" in line and line.count("\t") == width - 1:
        return [cell.strip(" ") for cell in line.split("\t")]
    cells = _GAP.split(line.strip(" \t"))
    last = cells[width - 1 :]
    if "\t" not in line and _is_spaced_tag(last):
        return [*cells[: width - 1], " ".join(last)]
    return cells


def _is_spaced_tag(words: list[str]) -> bool:
    """As "B-Job title" is."""
    labelled = len(words) > 1 and len(words[0]) > 2 and is_entity_tag(words[0])
    return labelled and not any(map(is_entity_tag, words[1:]))
