"""Lines of text: each line that is not blank is one document."""

from collections.abc import Iterator

from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Entry
from tagging.records import Record


def recognises(source: Source) -> Match:
    """Nothing tells such a file from one document of many lines, so it has to be asked for."""
    return Match.NO


def read(source: Source) -> Iterator[Entry]:
    for number, line in source.lines():
        if line.strip():
            yield source.entry(Record(text=line), number)
