"""The dialect of a CoNLL file: what separates its columns, and which holds what."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from tagging import limits
from tagging.errors import InputError
from tagging.formats.reading.source import BLOCK, BadLine, Source
from tagging.formats.reading.tags import TagStyle, holds_entities, style_of
from tagging.schemes import OUTSIDE, is_entity_tag
from tagging.spans import shorten

DOCSTART = "-DOCSTART-"
_COMMENT = re.compile(r"#( [\w:. -]+ =( |$)|\s*new(doc|par)( |$))")
_GAP = re.compile(r"[ \t]+")
# A token and its tag as a spreadsheet saves them: in quotes, or with a comma or semicolon between.
_CELLS = re.compile(r'(?:"(?:[^"]|"")+"|[^\s"]+?)([,;]|\t(?="))("?)(?:O|[BIESLU]-[^",;\t]+)\2')
# The start of a table whose first column says which sentence each token is in.
_KEYED = re.compile(r'"?sent[\w #]*"?([,;\t])"?(word|token)s?\b', re.IGNORECASE)
_HEADINGS = {"token", "tokens", "word", "words", "form"}
UPOS_TAGS = re.findall(
    r"\w+", "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
)
_WIDEST = 50  # columns that are looked at
_SAMPLE = 20_000  # lines

Block = tuple[int, list[str]]  # lines with no blank one among them, and the first one's number


def blocks(lines: Iterable[tuple[int, str]], empty_row: str = "") -> Iterator[Block]:
    """A spreadsheet saves a blank line as `empty_row`."""
    block: list[str] = []
    number = 0
    for number, line in lines:
        if line.strip() and line != empty_row:
            block.append(line)
            if len(block) > limits.SPANS:
                raise BadLine(
                    number,
                    f"The sentence is longer than the limit of {limits.SPANS:,} tokens, so the "
                    "rest of the file was not read. Put a blank line after each sentence.",
                )
        elif block:
            yield number - len(block), block
            block = []
    if block:
        yield number + 1 - len(block), block


@dataclass
class Sentence:
    lines: Sequence[int]  # of its tokens
    columns: list[Sequence[str]]
    comments: list[str]


class Layout:
    """Judged from the start of the file. Columns count from 0 here, and from 1 for the user."""

    def __init__(self, source: Source) -> None:
        lines = source.head.split("\n")
        lines = lines[: _SAMPLE if len(source.head) < BLOCK else min(_SAMPLE, len(lines) - 1)]
        filled = [line for line in lines if line.strip() and not line.startswith(DOCSTART)]
        plain = [line for line in filled if line[0] != "#" or _ends_in_tag(line)]
        plain = plain or [line for line in filled if not _COMMENT.match(line)]
        self.separator = (
            "\t" if sum("\t" in line.strip() for line in plain) * 2 > len(plain) else " "
        )
        saved = [found[1] for line in plain[:200] if (found := _CELLS.fullmatch(line))]
        self._quoted = len(saved) * 2 >= len(plain[:200]) > 0
        if keyed := _KEYED.match(source.head):
            self._quoted, saved = keyed[1] != "\t", [keyed[1]]
        if self._quoted or keyed:
            self.separator = saved[0]
            plain = [line for line in plain if line != self.separator]
        rows = [self._cells(line) for line in plain]
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width > 1), default=0)
        self.regular = widths[self.width] / max(len(rows), 1)  # the share of rows that wide
        self._keyed = self.width > 2 and (bool(keyed) or _numbers_sentences(lines))
        self.numbered = self._keyed or (self.width > 2 and _counts_up(rows))
        self.heading = bool(rows) and _is_heading(rows[0], self.numbered) and plain[0] == lines[0]
        self._sample = [self._rows(block) for _, block in self.blocks(enumerate(lines, 1))]
        self._source, self._picked = source, source.options.columns
        values = [
            Counter(row[column] for rows in self._sample for row in rows)
            for column in range(min(self.width, _WIDEST) or 1)
        ]
        used = [at for at, found in enumerate(values) if any(found) and at >= self.numbered] or [0]
        tags = [at for at in used if holds_entities(values[at])]
        # Some corpora put the tag before the token.
        backwards = len(used) == 2 and tags == used[:1] and OUTSIDE in values[used[0]]
        self.token = self._column("token", used[backwards])
        self.entity_columns = [column for column in tags if column != self.token]

    def blocks(self, lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
        lines = islice(lines, self.heading, None)
        return blocks(self._parted(lines) if self._keyed else lines, self.separator)

    def _parted(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """With a blank line wherever the first column names another sentence."""
        last = ""
        for number, line in lines:
            if line.strip() and (key := self._cells(line)[0]) not in ("", last):
                last = key
                yield number, ""
            yield number, line

    @cached_property
    def tag(self) -> int | None:
        """Of several columns of entity tags, numbered files have the main one first."""
        if self.entity_columns:
            return self._column("tag", self.entity_columns[0 if self.numbered else -1])
        if self._picked.get("tag") or self.width == self.token + 2:
            return self._column("tag", self.token + 1)
        if self.width <= self.token + 1:
            return None
        raise InputError(
            f"None of the {self.width} columns holds tags such as O and B-PER. Say which column "
            "has the tags."
        )

    def tagged(self) -> bool:
        """Whether the columns plainly hold tags, so that this is neither prose nor a table."""
        rows = [row for rows in self._sample for row in rows]
        if sum(" " in row[self.token] for row in rows) * 2 > len(rows):
            return False
        for column in self.entity_columns:
            if sum(is_entity_tag(row[column]) for row in rows) * 3 > len(rows):
                return True
        # Parts of speech: a column of capitals, in sentences.
        capitals = sum(row[-1] == row[-1].upper() and not row[-1].isdigit() for row in rows)
        shaped = self.width == self.token + 2 and self.regular > 0.95
        in_sentences = len(rows) > len(self._sample) > 1 or all(
            row[-1] in UPOS_TAGS for row in rows
        )
        named = sum(len(row[-1]) > 1 for row in rows) * 2 > len(rows)
        return shaped and in_sentences and named and capitals > len(rows) * 0.95

    def style(self, column: int) -> TagStyle:
        sample = [[row[column] for row in rows] for rows in self._sample]
        if all(set(tags) <= {OUTSIDE} for tags in sample):
            later = (
                [row[column] for row in self._rows(block)]
                for _, block in self.blocks(self._source.lines())
            )
            sample += islice((tags for tags in later if not set(tags) <= {OUTSIDE}), 200)
        return style_of(sample)

    def sentence(self, number: int, lines: list[str]) -> Sentence:
        """Raises BadLine for a line that is neither a comment nor a row."""
        rows = [line.split(self.separator) for line in lines]
        if lines[0][0] != "#" and not self._quoted and set(map(len, rows)) == {self.width}:
            columns: list[Sequence[str]] = list(zip(*rows, strict=True))
            if all(map(_tidy, columns)):
                return Sentence(range(number, number + len(lines)), columns, [])
        numbers, comments, rows = [], [], []
        for at, line in enumerate(lines, number):
            if row := self._row(line):
                if len(row) != self.width or not row[self.token].strip():
                    raise BadLine(
                        at,
                        f"Expected {self.width} columns, as in the rest of the file, with a token "
                        f"in column {self.token + 1}, but found “{shorten(line)}”.",
                    )
                numbers.append(at)
                rows.append(row)
            else:
                comments.append(line)
        return Sentence(numbers, list(zip(*rows, strict=True)), comments)

    def _cells(self, line: str) -> list[str]:
        if self._quoted and len(line) < csv.field_size_limit():
            row = next(csv.reader([line], delimiter=self.separator))
            return [cell.strip() for cell in row]
        if self.separator == "\t":
            return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
        return _GAP.split(line.strip(" \t"))

    def _rows(self, block: list[str]) -> list[list[str]]:
        return [row for line in block if len(row := self._row(line)) == self.width > 0]

    def _row(self, line: str) -> list[str]:
        """The line's cells, or none if it is a comment or a mark."""
        cells = self._cells(line)
        if line[0] == "#":
            sentence_like = len(cells) != self.width and (line[1:2] in " #" or " " in line)
            if self.numbered or _COMMENT.match(line) or (sentence_like and not _ends_in_tag(line)):
                return []
        elif line.startswith(DOCSTART):
            return []
        if len(cells) == self.width or self._quoted:
            return cells
        if "\t" in line and line.count("\t") == self.width - 1:
            return [cell.strip(" ") for cell in line.split("\t")]
        cells = _GAP.split(line.strip(" \t"))
        label = cells[self.width - 1 :]
        if len(label) > 1 and len(label[0]) > 2 and is_entity_tag(label[0]) and "\t" not in line:
            spaced_label = not any(map(is_entity_tag, label[1:]))
            return [*cells[: self.width - 1], " ".join(label)] if spaced_label else cells
        return cells

    def _column(self, role: str, found: int) -> int:
        picked = str(self._picked.get(role) or "")
        if not picked:
            return found
        if picked not in map(str, range(1, self.width + 1)):
            raise InputError(f"The {role} column must be a number from 1 to {self.width}.")
        return int(picked) - 1


@lru_cache(maxsize=1)
def layout_of(source: Source) -> Layout:
    """Two formats ask for it to recognise a file, and one of them again to read it."""
    return Layout(source)


def _tidy(cells: Sequence[str]) -> bool:
    """Whether no cell is empty or holds whitespace."""
    joined = "".join(cells)
    return "" not in cells and joined.split() == [joined]


def _ends_in_tag(line: str) -> bool:
    return is_entity_tag(line.split()[-1]) and not _COMMENT.match(line)


def _counts_up(rows: list[list[str]]) -> bool:
    """Whether the first column numbers the tokens of each sentence."""
    firsts = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 10]
    steps = sum(b in (0, 1, a + 1) for a, b in zip([0, *firsts], firsts, strict=False))
    return steps * 4 > len(rows) * 3


def _numbers_sentences(lines: list[str]) -> bool:
    """Whether the first column has a number that never falls, and stays for a line or more."""
    firsts = ["".join(line.split(maxsplit=1)[:1]) for line in lines]
    if not all(first.isdecimal() and len(first) < 10 for first in firsts if first):
        return False
    numbers = [int(first) for first in firsts if first]
    return numbers == sorted(numbers) and any(a and a == b for a, b in pairwise(firsts))


def _is_heading(row: list[str], numbered: bool) -> bool:
    names = [cell.lower() for cell in row]
    tagged = re.compile(r"(ner|pos|bio|iob)?[_ -]?(tags?|labels?)|ner|bio|iob")
    return (
        not _HEADINGS.isdisjoint(names[: 1 + numbered])
        and row[-1] != "O"
        and any(map(tagged.fullmatch, names))
    )
