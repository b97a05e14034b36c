"""The columns of a CoNLL file: how many there are, and which holds what."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from tagging.errors import InputError, shorten
from tagging.formats.conll.dialect import dialect_of, recut
from tagging.formats.conll.heading import heading_of
from tagging.formats.reading.lines import CHUNK, BadLine, Block, blocks
from tagging.formats.reading.source import Source
from tagging.formats.reading.tags import UPOS_TAGS, TagStyle, holds_entities, style_of
from tagging.schemes import OUTSIDE, is_entity_tag

DOCSTART = "-DOCSTART-"
_COMMENT = re.compile(r"#( [\w:. -]+ =( |$)|\s*new(doc|par)( |$))")
_OTHER_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xlsx", ".ann", ".conllu", ".spacy", ".zip")
_WIDEST = 50  # columns that are looked at
_SAMPLE = 20_000  # lines


@dataclass
class Sentence:
    lines: Sequence[int]  # of its tokens
    columns: list[Sequence[str]]
    comments: list[str]


class Layout:
    """Judged from the start of the file. Columns count from 0 here, and from 1 for the user."""

    def __init__(self, source: Source) -> None:
        self._source = source
        top = source.head.split("\n")
        if len(source.head) == CHUNK:
            top.pop()  # it is cut short
        heading = heading_of(top)
        self._skipped = heading.line if heading else 0
        self.titles = [
            title for line in top[: self._skipped][:-1] if (title := line.strip("\t,; "))
        ]
        lines = top[self._skipped : _SAMPLE]
        plain = _plain(lines)
        self._dialect = dialect_of(plain, heading)
        rows = [self._dialect.cells(line) for line in plain if not self._dialect.is_empty(line)]
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width > 1), default=0)
        self.regular = widths[self.width] / max(len(rows), 1)  # the share of rows that wide
        self.in_columns = self.regular >= 0.6
        # Its names count only if they stand above their columns.
        self._heading = heading if heading and heading.width == self.width else None
        # One column may say which sentence a token is in. Or the first may count the tokens.
        self._key = self._heading.sentence if self._heading else None
        if self._key is None and self.width > 2 and _numbers_sentences(lines):
            self._key = 0
        self.numbered = self._key == 0 or (self.width > 2 and _counts_up(rows))
        first = 1 if self.numbered else 0
        self.columns = [column for column in range(first, self.width) if column != self._key]
        self._sample = [self._rows(block) for _, block in self.blocks(enumerate(top[:_SAMPLE], 1))]
        self.token, self.entity_columns = self._find_columns()

    def _find_columns(self) -> tuple[int, list[int]]:
        """The column of tokens, and those of entity tags."""
        values = {
            column: Counter(row[column] for rows in self._sample for row in rows)
            for column in self.columns[:_WIDEST]
        }
        used = [column for column, found in values.items() if any(found)]
        tags = [column for column in used if holds_entities(values[column])]
        # Some corpora put the tag before the token.
        if len(used) == 2 and tags == used[:1] and OUTSIDE in values[used[0]]:
            used.reverse()
        token = self._column("token", self._heading.token if self._heading else next(iter(used), 0))
        return token, [column for column in tags if column != token]

    def blocks(self, lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
        lines = islice(lines, self._skipped, None)
        if self._dialect.quoted:
            lines = ((at, "" if self._dialect.is_empty(line) else line) for at, line in lines)
        return blocks(lines if self._key is None else self._parted(lines, self._key))

    def _parted(self, lines: Iterable[tuple[int, str]], column: int) -> Iterator[tuple[int, str]]:
        """With a blank line wherever the column names another sentence."""
        last = ""
        for number, line in lines:
            key = "".join(self._dialect.cells(line)[column : column + 1])
            if key not in ("", last):
                last = key
                yield number, ""
            yield number, line

    @cached_property
    def tag(self) -> int | None:
        """Of several columns of entity tags, numbered files have the main one first."""
        if self.entity_columns:
            return self._column("tag", self.entity_columns[0 if self.numbered else -1])
        if self._heading and self._heading.tag is not None:
            return self._column("tag", self._heading.tag)
        if "tag" in self._source.picked or self.width == self.token + 2:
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
        universal = all(row[-1] in UPOS_TAGS for row in rows)
        in_sentences = len(rows) > len(self._sample) > 1
        named = sum(len(row[-1]) > 1 for row in rows) * 2 > len(rows)
        return shaped and (in_sentences or universal) and named and capitals > len(rows) * 0.95

    def style(self, column: int) -> TagStyle:
        """Where the start of the file has no entity, its first later ones are looked at too."""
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
        rows = [line.split(self._dialect.separator) for line in lines]  # enough for most sentences
        if lines[0][0] != "#" and not self._dialect.quoted and set(map(len, rows)) == {self.width}:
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

    def _rows(self, block: list[str]) -> list[list[str]]:
        return [row for line in block if len(row := self._row(line)) == self.width > 0]

    def _row(self, line: str) -> list[str]:
        """The line's cells, or none if it is a comment or a mark."""
        cells = self._dialect.cells(line)
        if line.startswith(DOCSTART) or (line[0] == "#" and self._is_comment(line, cells)):
            return []
        if len(cells) == self.width or self._dialect.quoted:
            return cells
        return recut(line, self.width)

    def _is_comment(self, line: str, cells: list[str]) -> bool:
        """A token can start with # too, unless the first column holds numbers."""
        if self.numbered or _COMMENT.match(line):
            return True
        like_prose = len(cells) != self.width and (line[1:2] in " #" or " " in line)
        return like_prose and not _ends_in_tag(line)

    def _column(self, role: str, found: int) -> int:
        picked = self._source.picked.get(role)
        if not picked:
            return found
        if picked not in map(str, range(1, self.width + 1)):
            raise InputError(f"The {role} column must be a number from 1 to {self.width}.")
        return int(picked) - 1


@lru_cache(maxsize=1)
def layout_of(source: Source) -> Layout:
    """Two formats ask for it to recognise a file, and one of them again to read it."""
    return Layout(source)


def is_another_format(source: Source) -> bool:
    marked = source.suffix in _OTHER_SUFFIXES or source.head.startswith("#FORMAT=")
    return marked or bool(source.samples)


def _plain(lines: list[str]) -> list[str]:
    """The lines that are surely rows, as far as that can be told before the columns are known."""
    filled = [line for line in lines if line.strip() and not line.startswith(DOCSTART)]
    plain = [line for line in filled if line[0] != "#" or _ends_in_tag(line)]
    return plain or [line for line in filled if not _COMMENT.match(line)]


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
