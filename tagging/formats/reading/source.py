"""One file to be read, as a format's module sees it."""

import codecs
import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from enum import IntEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from tagging import limits
from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading import json_items
from tagging.formats.reports import Entry, Rejection
from tagging.records import Record

BLOCK = 1 << 18  # characters read at a time
SAMPLES = 50


class Match(IntEnum):
    """How well a file fits a format. The best fit reads it; on a tie the user is asked."""

    NO = 0
    FALLBACK = 1  # only if nothing else fits: a .txt as text, a JSON object as a native record
    LIKELY = 2  # the extension or the shape fits
    SURE = 3  # it has a mark, keys or a neighbour that only this format has


class Source:
    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        name: str = "",
        inner: str = "",
        root: Path | None = None,
    ) -> None:
        self.path = path  # a real file, also when it came in a zip, so its neighbours are there
        self.options = options
        self.name = name or path.name  # as reports show it
        self.inner = inner or path.name  # its path inside the folder or zip that was given
        self.root = root  # that folder, if there is one
        self.suffix = path.suffix.lower()
        is_utf8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
        self.encoding = "utf-8-sig" if is_utf8 else options.encoding
        self._file: io.TextIOWrapper | None = None

    def beside(self, path: Path) -> "Source":
        """Another file of the same folder."""
        name, inner = (
            Path(each).with_name(path.name).as_posix() for each in (self.name, self.inner)
        )
        return Source(path, self.options, name, inner, self.root)

    def entry(
        self,
        record: Record,
        line: int,
        notes: list[str] | None = None,
        kept: Mapping[str, int] | None = None,
    ) -> Entry:
        return Entry(record, self.name, line, notes or [], kept or {})

    def reject(self, line: int, reason: object) -> Rejection:
        return Rejection(self.name, line, str(reason))

    @cached_property
    def head(self) -> str:
        """The start of the file, to recognise it by. Line ends are \\n, and bad bytes are �."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            return file.read(BLOCK)

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        """The file's first JSON objects, to recognise it by. There are none if it is not JSON."""
        found = []
        if self.suffix in json_items.SUFFIXES or self.head.lstrip()[:1] in ("{", "["):
            with suppress(InputError), self._open(None, "replace") as file:
                for _, item in islice(json_items.read(file), SAMPLES):
                    if isinstance(item, dict):
                        found.append(item)
        return found

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        """The file as text. A file in the wrong encoding is refused before any of it is used."""
        with self._open(None, "surrogateescape") as file:
            line = 1
            while block := file.read(BLOCK):
                if (at := _undecoded(block)) is not None:
                    line += block.count("\n", 0, at)
                    raise BadLine(line, self._not_decoded(line))
                line += block.count("\n")
        with self._open(newline, "strict") as file:
            yield file

    def text(self) -> str:
        """The whole file as one document's text, with its line ends as they are."""
        with self.open() as file:
            text = file.read(limits.TEXT_LENGTH + 1)
        if len(text) > limits.TEXT_LENGTH:
            raise InputError(
                f"The text is longer than the limit of {limits.TEXT_LENGTH:,} characters. Split "
                "it, or use --format lines if each line is a document."
            )
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its end."""
        with self.open(newline=None) as file:
            number, rest = 1, ""
            while block := file.read(BLOCK):
                *whole, rest = (rest + block).split("\n")
                yield from enumerate(whole, number)
                number += len(whole)
                if len(rest) > limits.RECORD_LENGTH:
                    raise BadLine(number, json_items.TOO_LONG)
            if rest:
                yield number, rest

    def entries(
        self, convert: Callable[[dict[str, Any], int], Entry | Rejection]
    ) -> Iterator[Entry | Rejection]:
        """Each object of a JSON Lines file or JSON array, converted with its line number.

        Broken JSON, or an InputError from `convert`, rejects that object alone.
        """
        with self._open(None, "surrogateescape") as file, closing(json_items.read(file)) as items:
            for line, item in items:
                if isinstance(item, UnicodeError):
                    yield self.reject(line, self._not_decoded(line))
                elif isinstance(item, InputError):
                    yield self.reject(line, item)
                elif not isinstance(item, dict):
                    yield self.reject(line, 'Expected a JSON object, such as {"text": "..."}.')
                else:
                    try:
                        yield convert(item, line)
                    except InputError as error:
                        yield self.reject(line, error)

    def position(self) -> int:
        """How many bytes have been read."""
        file = self._file
        return 0 if file is None or file.closed else os.lseek(file.fileno(), 0, os.SEEK_CUR)

    def check_byte_order_mark(self) -> None:
        with self.path.open("rb") as file:
            marked = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        if marked and not codecs.lookup(self.encoding).name.startswith(("utf-16", "utf-32")):
            raise InputError("The file looks like UTF-16. Name its encoding: --encoding utf-16.")

    def _open(self, newline: str | None, errors: str) -> io.TextIOWrapper:
        self._file = self.path.open(encoding=self.encoding, newline=newline, errors=errors)
        return self._file

    def _not_decoded(self, line: int) -> str:
        encoding = "UTF-8" if self.encoding == "utf-8-sig" else self.encoding
        return (
            f"Line {line} is not {encoding}. Save the file as UTF-8, or name its encoding, as in "
            "--encoding cp1252 or --encoding latin-1."
        )


class BadLine(InputError):
    """A fault of one line that ends the reading of its file."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def _undecoded(text: str) -> int | None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None
