"""What reading and writing tell their caller."""

from collections.abc import Mapping

import msgspec

from tagging import storable
from tagging.records import Record


class Entry(msgspec.Struct):
    """A record that was read, and where it starts."""

    record: Record
    file: str
    line: int
    notes: list[str] = []  # what was adjusted; a note about another line names it
    kept: Mapping[str, int] = {}  # counts of what is not modelled, and went into `record.meta`


class Rejection(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record that could not be read. Line 0 stands for a whole file."""

    file: str
    line: int
    reason: str
    id: str | None = None  # of the document, where one came of the record

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "reason", storable.cleaned(self.reason))


class Columns(msgspec.Struct, frozen=True):
    """A file's columns, by name or by number from 1, and the column found for each role."""

    names: list[str] = []
    roles: dict[str, str] = {}  # every role that can be picked; empty where none was found
    format: str = ""  # the name of the file's format; empty if it has none


class File(msgspec.Struct, frozen=True):
    """One of the files to be read."""

    name: str
    format: str  # empty if it has none
    split: str  # that its name gives


class Remark(msgspec.Struct, frozen=True):
    id: str  # the record's, or else its position and first words
    reason: str
    position: int  # among the records given, from 0


class Written(msgspec.Struct):
    documents: int = 0
    spans: int = 0
    unfinished: int = 0  # left out because they have no gold yet, which is no rejection
    rejected: list[Remark] = []
    adjusted: list[Remark] = []
    lost: dict[str, int] = {}  # counts of what the format has no place for
