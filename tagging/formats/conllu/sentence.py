"""One sentence of a CoNLL-U file."""

import re

from tagging.errors import shorten
from tagging.formats.reading.lines import BadLine
from tagging.formats.reading.tags import MASK
from tagging.schemes import OUTSIDE

COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
ID, FORM, UPOS, XPOS, MISC = 0, 1, 3, 4, 9
_ID = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")
_ENTITY = re.compile(r"(?:NE|NER|ner|name)=(.*)")  # in MISC, as spaCy and Stanza have it


class Sentence:
    """A sentence's lines. Those of multiword tokens and empty nodes are rows, but not words."""

    def __init__(self, lines: list[str], number: int = 1) -> None:
        self.comments: list[str] = []
        self.rows: list[list[str]] = []
        self.words: list[list[str]] = []
        self.lines: list[int] = []  # of the words
        for at, line in enumerate(lines, number):
            if line.startswith("#"):
                self.comments.append(line)
                continue
            row = line.rstrip(" \t").split("\t") if "\t" in line else line.split()
            if len(row) != len(COLUMNS) or not _ID.fullmatch(row[ID]) or not row[FORM].strip():
                raise BadLine(
                    at,
                    "Expected ten columns with tabs between them, starting with a number and a "
                    f"word, but found “{shorten(line)}”.",
                )
            self.rows.append(row)
            if row[ID].isdigit():
                self.words.append(row)
                self.lines.append(at)

    def forms(self) -> list[str]:
        return [row[FORM].strip() for row in self.words]

    def tags(self, column: int) -> list[str]:
        if column != MISC:
            return [row[column].strip() or MASK for row in self.words]
        return [OUTSIDE if tag is None else tag for tag in map(entity_tag, self.words)]

    def set_tags(self, column: int, tags: list[str]) -> None:
        for row, tag in zip(self.words, tags, strict=True):
            if column == MISC:
                rest = [x for x in row[MISC].split("|") if x != "_" and not _ENTITY.fullmatch(x)]
                tag = "|".join([f"NE={tag}", *rest])
            row[column] = tag

    def spelled(self) -> tuple[str, int]:
        """A text that holds every word, and how many multiword tokens had to be spelled out."""
        pieces, spelled_out = [], 0
        last = 0  # the number of the last word that a multiword token covers
        at = 0  # how many words have gone by
        for row in self.rows:
            first, dash, end = row[ID].partition("-")
            if dash:
                last = int(end)
                inside = self.words[at : at + max(last - int(first) + 1, 0)]
                parts = [word[FORM].strip() for word in inside]
                whole = "".join(parts) == row[FORM]
                spelled_out += not whole
                piece = row[FORM] if whole else " ".join(parts)
            elif first.isdigit():
                at += 1
                if int(first) <= last:
                    continue
                piece = row[FORM].strip()
            else:
                continue
            pieces.append(piece if "SpaceAfter=No" in row[MISC] else piece + " ")
        return "".join(pieces).strip(), spelled_out

    def written(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows)]) + "\n\n"


def entity_tag(row: list[str]) -> str | None:
    matches = map(_ENTITY.fullmatch, row[MISC].split("|"))
    return next((match[1] for match in matches if match), None)
