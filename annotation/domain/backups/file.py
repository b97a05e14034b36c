"""The backup file: a zip of a manifest, each table's rows, and the files of taggers and releases.

Each line of a table's member is a JSON list of rows. The zip's checksums find any damage.
"""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from tagging.errors import InputError

MANIFEST = "manifest.json"

# Which of these comes of reading a damaged zip depends on the byte that is wrong.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    msgspec.DecodeError,
)

PlainName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")]


class Contents(msgspec.Struct):
    """Of one table."""

    columns: list[str]
    rows: int = 0
    first: Any = 0  # the lowest and the highest id
    last: Any = 0


class Folder(msgspec.Struct):
    """In the home. Its name begins with the id of its row."""

    root: Literal["releases", "taggers"]
    name: PlainName
    files: list[PlainName]


class Manifest(msgspec.Struct):
    goldspan: str
    created: datetime
    migrations: list[str]  # those that had been applied, which fix what the tables mean
    project: str | None  # the slug, in an archive of one project
    tables: dict[str, Contents] = {}
    folders: list[Folder] = []
    missing: list[str] = []  # folders that the home had lost

    def count(self, model: str) -> int:
        return self.tables[f"annotation_{model}"].rows


def member_of_table(name: str) -> str:
    return f"tables/{name}.jsonl"


def member_of_file(folder: Folder, name: str) -> str:
    return f"{folder.root}/{folder.name}/{name}"


def manifest_of(path: Path) -> Manifest | None:
    """None if the file is no backup, at a glance. `opened` checks it."""
    with path.open("rb") as file:
        try:
            return _manifest_in(zipfile.ZipFile(file))
        except _DAMAGE:
            return None


def _manifest_in(packed: zipfile.ZipFile) -> Manifest:
    return msgspec.json.decode(packed.read(MANIFEST), type=Manifest)


class Backup:
    """A file that has been checked from end to end."""

    def __init__(self, packed: zipfile.ZipFile) -> None:
        self._packed = packed
        self.manifest = _manifest_in(packed)
        members = [member_of_table(name) for name in self.manifest.tables] + [
            member_of_file(folder, name)
            for folder in self.manifest.folders
            for name in folder.files
        ]
        if set(members) - set(packed.namelist()) or packed.testzip():
            raise zipfile.BadZipFile

    def rows(self, table: str) -> Iterator[list[dict[str, Any]]]:
        """A few at a time."""
        columns = self.manifest.tables[table].columns
        with self._packed.open(member_of_table(table)) as lines:
            for line in lines:
                yield [dict(zip(columns, row, strict=True)) for row in msgspec.json.decode(line)]

    def unpack(self, folder: Folder, target: Path) -> None:
        target.mkdir(parents=True)
        for name in folder.files:
            member = member_of_file(folder, name)
            with self._packed.open(member) as source, (target / name).open("wb") as copy:
                shutil.copyfileobj(source, copy)


@contextmanager
def opened(path: Path) -> Iterator[Backup]:
    with path.open("rb") as file:
        try:
            backup = Backup(zipfile.ZipFile(file))
        except _DAMAGE:
            raise InputError(
                f"{path} is damaged, cut short or not a Goldspan backup. Nothing was changed."
            ) from None
        yield backup
