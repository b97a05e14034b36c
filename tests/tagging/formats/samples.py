"""Short ways to make records and files, and to say what they hold."""

import json
import re

from tagging.formats import Entry, ReadOptions, Rejection, WriteOptions, read, write
from tagging.records import Record
from tagging.spans import Span


def record(text, *spans, **fields):
    """A finished record whose tokens are runs of non-spaces, and whose sentences are lines."""
    made = {
        "tokens": [found.span() for found in re.finditer(r"\S+", text)],
        "sentences": [found.span() for found in re.finditer(r"\S(.*\S)?", text)],
        "spans": [span if isinstance(span, Span) else Span(*span) for span in spans],
    }
    return Record(text=text, **made | fields)


def unknown(start, end):
    return Span(start, end, None, unknown=True)


def quotes(record):
    return [(record.text[span.start : span.end], span.label) for span in record.spans]


def read_all(*paths, **options):
    items = list(read(paths, ReadOptions(**options)))
    return [[item for item in items if isinstance(item, kind)] for kind in (Entry, Rejection)]


def records_in(*paths, **options):
    """The records of files that must have nothing wrong with them."""
    entries, rejections = read_all(*paths, **options)
    assert rejections == []
    return [entry.record for entry in entries]


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def json_lines(path, *items):
    return saved(path, "".join(json.dumps(item) + "\n" for item in items))


def exported(records, path, format, **options):
    """The file's text, and the report."""
    report = write(records, path, WriteOptions(format, **options))
    return path.read_bytes().decode(), report


def counts(records):
    """Documents, sentences, tokens and spans."""
    parts = ("sentences", "tokens", "spans")
    return len(records), *(sum(len(getattr(r, part) or ()) for r in records) for part in parts)
