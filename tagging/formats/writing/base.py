"""What a format provides in order to be written."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from tagging.formats.options import WriteOptions
from tagging.records import Record

Piece = TypeVar("Piece")


class BaseWriter(ABC, Generic[Piece]):
    """Turns each record into a piece of the file, reads the piece back, and saves the pieces.

    `holds` names what the format has a place for. A record that needs one of these, and finds it
    missing, is rejected or changed as the options say before `encode` sees it:
        overlaps, unknown, unasked
    Without these, only records with gold are written:
        annotations (a record with some is written too), unfinished (every record is)
    And these are counted as lost:
        values, attributes, comments, annotations, decisions, suggestions, metadata, groups, times
    """

    holds: ClassVar[frozenset[str]] = frozenset()
    carries: ClassVar[frozenset[str]] = frozenset()  # keys of the metadata that it writes
    masks: ClassVar[bool] = False  # its readers know a missing tag, so masking is the default

    def __init__(self, options: WriteOptions) -> None:
        self.options = options

    @abstractmethod
    def encode(self, record: Record, notes: list[str]) -> Piece:
        """Raises InputError to reject the record, and adds a note for anything that it changes."""

    @abstractmethod
    def decode(self, piece: Piece) -> Record:
        """The piece as a reader would take it: text, spans and, if they are held, annotations."""

    @abstractmethod
    def save(self, pieces: Iterable[Piece], target: Path) -> None:
        """Streams the pieces to a new file, or into an empty folder for a folder format."""


class LinesWriter(BaseWriter[bytes]):
    """For a format in which each piece is one line of the file."""

    def save(self, pieces: Iterable[bytes], target: Path) -> None:
        with target.open("wb") as file:
            file.writelines(pieces)
