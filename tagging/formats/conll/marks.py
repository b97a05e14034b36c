"""Saving CoNLL and CoNLL-U, which mark their documents only if some document needs it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tagging.formats.writing.rows import Rows


class Piece(NamedTuple):
    text: str  # the document's sentences, each followed by a blank line
    rows: Rows
    mark: str  # what goes before it, if the file has marks
    needs_mark: bool


def save(pieces: Iterable[Piece], target: Path, plain_mark: str) -> None:
    """When the first document needs a mark, the one-sentence ones before it get a plain one."""
    pieces = iter(pieces)
    with target.open("w", encoding="utf-8", newline="\n") as file:
        for first in pieces:
            if first.needs_mark:
                break
            file.write(first.text)
        else:
            return
    unmarked = target.rename(target.with_name("unmarked"))
    with (
        unmarked.open(encoding="utf-8", newline="\n") as earlier,
        target.open("w", encoding="utf-8", newline="\n") as file,
    ):
        last = "\n"
        for line in earlier:
            file.write(plain_mark + line if last == "\n" else line)
            last = line
        file.write(first.mark + first.text)
        del first  # which may be a book
        file.writelines(piece.mark + piece.text for piece in pieces)
    unmarked.unlink()
