"""The public corpora, from the folder that GOLDSPAN_CORPORA names."""

import os
from pathlib import Path

from tagging.formats import Entry, ReadOptions, read
from tagging.records import Record


def path(name: str) -> Path:
    return Path(os.environ["GOLDSPAN_CORPORA"], name)


def records(name: str) -> list[Record]:
    items = list(read([path(name)], ReadOptions()))
    assert all(isinstance(item, Entry) for item in items), f"{name} has records that are rejected"
    return [entry.record for entry in items]
