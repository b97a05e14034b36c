"""One file to be read, as a format's module sees it."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from tagging import limits
from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading import json_items
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.lines import CHUNK, BadLine, numbered
from tagging.formats.reports import Entry, Rejection
from tagging.records import Record

SAMPLES = 50


class Match(IntEnum):
    """How well a file fits a format. The best fit reads it; on a tie the user is asked."""

    NO = 0
    FALLBACK = 1  # only if nothing else fits: a .txt as text, a JSON object as a native record
    LIKELY = 2  # the extension or the shape fits
    SURE = 3  # it has a mark, keys or a neighbour that only this format has


@dataclass(frozen=True, eq=False)
class Folder:
    """A folder or unpacked zip. Each reading has its own, so a cache by it never goes stale."""

    path: Path


class Source:
    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        name: str = "",
        inner: str = "",
        root: Folder | None = None,
    ) -> None:
        self.path = path  # a real file, also when it came in a zip, so its neighbours are there
        self.options = options
        self.name = name or path.name  # as reports show it
        self.inner = inner or path.name  # its path inside the folder or zip that was given
        self.root = root  # that folder, if there is one
        self.suffix = path.suffix.lower()
        self.picked = {role: column for role, column in options.columns.items() if column}
        codec = codecs.lookup(options.encoding).name
        self._encoding = "utf-8-sig" if codec == "utf-8" else codec
        self._file: TextIO | None = None

    def beside(self, path: Path) -> "Source":
        """Another file of the same folder."""
        name, inner = (
            Path(each).with_name(path.name).as_posix() for each in (self.name, self.inner)
        )
        return Source(path, self.options, name, inner, self.root)

    def entry(self, record: Record, line: int, findings: Findings | None = None) -> Entry:
        findings = findings or Findings()
        return Entry(findings.added_to(record), self.name, line, findings.notes, findings.counts)

    def reject(self, reason: InputError | str, line: int = 0) -> Rejection:
        """A BadLine brings its own line."""
        return Rejection(
            self.name, reason.line if isinstance(reason, BadLine) else line, str(reason)
        )

    @cached_property
    def head(self) -> str:
        """The start of the file, to recognise it by. Line ends are \\n, and bad bytes are �."""
        with self.path.open(encoding=self._encoding, errors="replace") as file:
            return file.read(CHUNK)

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        """The file's first JSON objects, to recognise it by. There are none if it is not JSON."""
        found = []
        if self.suffix in json_items.SUFFIXES or self.head.lstrip()[:1] in ("{", "["):
            with (
                suppress(InputError),
                self.path.open(encoding=self._encoding, errors="replace") as file,
            ):
                for _, item in islice(json_items.read(file), SAMPLES):
                    if isinstance(item, dict):
                        found.append(item)
        return found

    @cached_property
    def keys(self) -> list[str]:
        """Those of the samples."""
        return list(dict.fromkeys(key for sample in self.samples for key in sample))

    def open(self, newline: str | None = None) -> TextIO:
        """The file as text. A file in the wrong encoding is refused before any of it is used."""
        if self._file is None:
            self._check_encoding()
        self._file = self.path.open(encoding=self._encoding, newline=newline)
        return self._file

    def text(self) -> str:
        """The whole file as one document's text, with its line ends as they are."""
        with self.open(newline="") as file:
            text = file.read(limits.TEXT_LENGTH + 1)
        if len(text) > limits.TEXT_LENGTH:
            raise InputError(
                f"The text is longer than the limit of {limits.TEXT_LENGTH:,} characters. Split "
                "it or, if each line is a document, read it as lines of text (--format lines)."
            )
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.open() as file:
            yield from numbered(file)

    def objects(self) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
        """Each object of a JSON Lines file or JSON array with its line, or why it is none."""
        with self.open() as file:
            for line, item in json_items.read(file):
                if isinstance(item, dict | InputError):
                    yield line, item
                else:
                    yield line, InputError('Expected a JSON object, such as {"text": "..."}.')

    def entries(
        self,
        convert: Callable[[dict[str, Any], int], Entry],
        objects: Iterator[tuple[int, dict[str, Any] | InputError]] | None = None,
    ) -> Iterator[Entry | Rejection]:
        """Each object, converted. Broken JSON, or an InputError, rejects that object alone."""
        for line, item in objects or self.objects():
            try:
                yield convert(item, line) if isinstance(item, dict) else self.reject(item, line)
            except InputError as error:
                yield self.reject(error, line)

    def position(self) -> int:
        """How many bytes have been read."""
        file = self._file
        return 0 if file is None or file.closed else os.lseek(file.fileno(), 0, os.SEEK_CUR)

    def refuse_unnamed_utf16(self) -> None:
        """Its head would be nonsense, and any format would complain of the wrong thing."""
        with self.path.open("rb") as file:
            marked = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        if marked and not self._encoding.startswith(("utf-16", "utf-32")):
            raise InputError("The file looks like UTF-16. Name that encoding (--encoding utf-16).")

    def _check_encoding(self) -> None:
        line = 1
        try:
            with self.path.open("rb") as file:
                for text in codecs.iterdecode(iter(partial(file.read, CHUNK), b""), self._encoding):
                    line += text.count("\n")
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise BadLine(
                line,
                f"Line {line} is not {self._encoding.removesuffix('-sig').upper()}. Save the file "
                "as UTF-8, or name its encoding, such as cp1252, latin-1 or utf-16 (--encoding).",
            ) from None
