"""Subwords in one file, where CoNLL or JSON Lines is asked for and not a dataset's folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from tagging.formats.huggingface import dataset
from tagging.formats.huggingface.dataset import IGNORED, Piece
from tagging.formats.writing.rows import check_labels
from tagging.records import Record


class Writer(dataset.Writer):
    """The dataset's windows, with their tags by name, since no card says what the numbers mean."""

    def encode(self, record: Record, notes: list[str]) -> Piece:
        check_labels(record)
        return super().encode(record, notes)

    def save(self, pieces: Iterable[Piece], target: Path) -> None:
        written = self._as_columns if self.options.format == "conll" else self._as_json
        with target.open("wb") as file:
            for piece in pieces:
                file.writelines(map(written, map(msgspec.json.decode, piece.lines.splitlines())))

    def _as_json(self, row: dict[str, Any]) -> bytes:
        words, pieces = (
            [self.names[number] for number in row[key]] for key in (self.key, "labels")
        )
        return msgspec.json.encode(row | {self.key: words, "piece_tags": pieces}) + b"\n"

    def _as_columns(self, row: dict[str, Any]) -> bytes:
        lines = (
            f"{'_'.join(piece.split()) or '_'}\t{self.names[tag] if tag != IGNORED else tag}\n"
            for piece, tag, place in zip(row["pieces"], row["labels"], row["offsets"], strict=True)
            if place != [0, 0] or tag != IGNORED  # not a special piece
        )
        return f"{''.join(lines)}\n".encode()
