"""The native format: the JSON form of a record on each line."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tagging.formats.reading import json_items
from tagging.formats.reading.fields import (
    native_record,
    roles_among,
)
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import LinesWriter
from tagging.records import Record


def recognises(source: Source) -> Match:
    if source.suffix in json_items.SUFFIXES:
        return Match.FALLBACK
    if source.samples and "text" in roles_among(source.samples[0], source.picked):
        return Match.LIKELY
    return Match.NO


def columns_of(source: Source) -> Columns:
    return Columns(source.keys, roles_among(source.keys, source.picked))


def read(source: Source) -> Iterator[Entry | Rejection]:
    def convert(item: dict[str, Any], line: int) -> Entry:
        findings = Findings()
        return source.entry(native_record(item, source.picked, findings), line, findings)

    return source.entries(convert)


class Writer(LinesWriter):
    holds = frozenset(
        {"overlaps", "unknown", "unasked", "unfinished", "values", "attributes", "comments"}
        | {"annotations", "decisions", "suggestions", "metadata", "groups", "times"}
    )
    _decoder = msgspec.json.Decoder(Record)

    def encode(self, record: Record, notes: list[str]) -> bytes:
        line = msgspec.json.encode(record)
        if not line.isascii():
            # Some readers take these for line ends.
            for mark in "\x85\u2028\u2029":
                line = line.replace(mark.encode(), b"\\u%04x" % ord(mark))
        return line + b"\n"

    def decode(self, piece: bytes) -> Record:
        return self._decoder.decode(piece)
