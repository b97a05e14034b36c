"""Plain text: a file is one document, stored exactly, and known by its name."""

from collections.abc import Iterator

from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Entry
from tagging.records import Record


def recognises(source: Source) -> Match:
    named = source.suffix in (".txt", ".text", ".md")
    bare = not source.suffix and "\0" not in source.head and not source.samples
    return Match.FALLBACK if named or bare else Match.NO


def read(source: Source) -> Iterator[Entry]:
    name = source.inner[: -len(".txt")] if source.suffix == ".txt" else source.inner
    yield source.entry(Record(id=name, text=source.text()), 1)
