"""A release's records, kept with their tokens, and the data files that follow from them alone."""

import gzip
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from tagging import formats
from tagging.records import Record
from tagging.splits import DEV, TEST, TRAIN

RECORDS = "records.jsonl.gz"
UNSPLIT = "unsplit"  # how a release names the documents that have no split
SPLITS = (TRAIN, DEV, TEST, UNSPLIT)


def freeze(records: Iterable[Record], folder: Path) -> list[str]:
    """Gives the splits that have any record."""
    found = set()
    with gzip.open(folder / RECORDS, "wb", compresslevel=1) as file:
        for record in records:
            found.add(split_of(record))
            file.write(msgspec.json.encode(record) + b"\n")
    return [split for split in SPLITS if split in found]


def thaw(folder: Path, split: str | None = None) -> Iterator[Record]:
    decoder = msgspec.json.Decoder(Record)
    with gzip.open(folder / RECORDS) as file:
        for record in map(decoder.decode, file):
            if split in (None, split_of(record)):
                yield record


def split_of(record: Record) -> str:
    return record.split or UNSPLIT


def write_data(
    records_of: Callable[[str | None], Iterable[Record]],
    splits: Sequence[str],
    target: Path,
    options: formats.WriteOptions,
) -> dict[str, formats.Written]:
    """Write a file, or a folder, for each split into `target`."""
    if options.format == "huggingface":  # one folder, which has a file for each split
        formats.write(records_of(None), target / "dataset", options)
        return {split: formats.survey(records_of(split), options) for split in splits}
    format = formats.FORMATS[options.format]
    ending = "" if format.folder else format.extension
    return {
        split: formats.write(records_of(split), target / f"{split}{ending}", options)
        for split in splits
    }


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in files}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
