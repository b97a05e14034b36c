"""A file's lines with their numbers, and the blocks that blank lines part them into."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from tagging import limits
from tagging.errors import InputError

CHUNK = 1 << 18  # characters read at a time
TOO_LONG = f"The record is longer than the limit of {limits.RECORD_LENGTH:,} characters."
ABANDONED = "The rest of the file was not read."

Block = tuple[int, list[str]]  # lines with no blank one among them, and the first one's number


class BadLine(InputError):
    """A fault that lies on one line."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def numbered(file: TextIO) -> Iterator[tuple[int, str]]:
    """Each line with its number, and without its end. Splitting chunks is the quickest way."""
    number = 1
    while chunk := file.read(CHUNK) + file.readline(limits.RECORD_LENGTH):
        *lines, last = chunk.removesuffix("\n").split("\n")
        yield from enumerate(lines, number)
        number += len(lines)
        if len(last) >= limits.RECORD_LENGTH:
            raise BadLine(number, f"{TOO_LONG} {ABANDONED}")
        yield number, last
        number += 1


def blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    block: list[str] = []
    number = 0
    for number, line in lines:
        if line.strip():
            block.append(line)
            if len(block) > limits.SPANS:
                raise BadLine(
                    number,
                    f"The sentence is longer than the limit of {limits.SPANS:,} tokens, so the "
                    "rest of the file was not read. Put a blank line after each sentence.",
                )
        elif block:
            yield number - len(block), block
            block = []
    if block:
        yield number + 1 - len(block), block
