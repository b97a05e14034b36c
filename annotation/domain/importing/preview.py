"""What an import would make of its first records."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from annotation.domain.importing import imports
from annotation.domain.importing.request import ImportOptions
from annotation.domain.importing.run import Report, Run
from annotation.models import Layer, Project
from tagging import formats
from tagging.formats import Entry, File, ReadOptions, Rejection
from tagging.records import Record
from tagging.spans import Span, with_context

RECORDS = 8
CHARACTERS_READ = 100_000  # then no further record is begun
CHARACTERS = 400  # that are shown of each, or more to finish a span
FILES = 50
ANNOTATORS = 3


class PreviewedSpans(msgspec.Struct):
    use: str  # "gold", "suggestions", "annotation", or empty for bare text
    annotator: str
    spans: list[Span]


class PreviewedRecord(msgspec.Struct):
    file: str
    line: int
    id: str | None  # as the file gives it
    group: str
    time: str | None
    split: str
    text: str  # its beginning
    length: int
    annotators: int
    readings: list[PreviewedSpans]


class Preview(msgspec.Struct):
    files: list[File]  # the first
    format: str  # of the very first, as are the columns
    columns: list[str]
    roles: dict[str, str]  # the column that each role is read from; empty for none
    token_tags: bool
    records: list[PreviewedRecord]
    report: Report  # of importing just these


def preview(
    project: Project, paths: Sequence[Path], options: ImportOptions
) -> tuple[Preview, Layer | None]:
    """The first records are imported and rolled back, so they meet every check that the rest will.

    The layer comes as that left it, with the new labels.
    """
    reading = options.reading(project)
    first = _first(formats.read(paths, reading))
    entries = [(item, item.record.id) for item in first if isinstance(item, Entry)]
    rehearsal = replace(options, dry_run=True)
    run = Run(imports.new_job(project=project.slug, paths=paths, options=rehearsal))
    report = run.take(first)
    columns = formats.columns_of(paths[0], reading)
    found = Preview(
        files=formats.files_of(paths, reading, FILES),
        format=columns.format,
        columns=columns.names,
        roles=columns.roles,
        token_tags=any(entry.record.token_tags for entry, _ in entries),
        records=[_shown(entry, id) for entry, id in entries],
        report=report,
    )
    return found, run.layer


def are_named_for_splits(paths: Sequence[Path]) -> bool:
    """Whether the files' names tell of several splits, as those of a corpus do."""
    files = formats.files_of(paths, ReadOptions(named_splits=True), FILES)
    return len({file.split for file in files} - {""}) > 1


def _first(items: Iterable[Entry | Rejection]) -> list[Entry | Rejection]:
    first, size = [], 0
    for item in islice(items, RECORDS):
        first.append(item)
        size += len(item.record.text) if isinstance(item, Entry) else 0
        if size > CHARACTERS_READ:
            break
    return first


def _shown(entry: Entry, id: str | None) -> PreviewedRecord:
    record = entry.record
    readings = _readings(record) or [("", "", [])]
    end = _cut(record.text, [span for _, _, spans in readings for span in spans])
    return PreviewedRecord(
        file=entry.file,
        line=entry.line,
        id=id,
        group=record.group,
        time=record.time,
        split=record.split,
        text=record.text[:end],
        length=len(record.text),
        annotators=len(record.annotations),
        readings=[
            PreviewedSpans(use, name, [span for span in spans if span.start < end])
            for use, name, spans in readings
        ],
    )


def _cut(text: str, spans: list[Span]) -> int:
    """Between words and after spans: one that is cut short looks as if its offsets were wrong."""
    _, end = with_context(text, 0, 0, CHARACTERS)
    for span in sorted(spans):
        if span.start < end < span.end <= 2 * CHARACTERS:
            end = span.end
    return end


def _readings(record: Record) -> list[tuple[str, str, list[Span]]]:
    works = [("annotation", each.annotator, each.spans) for each in record.annotations[:ANNOTATORS]]
    gold = [] if record.spans is None else [("gold", "", record.spans)]
    suggested = [("suggestions", "", record.suggestions)] if record.suggestions else []
    return gold + works + suggested
