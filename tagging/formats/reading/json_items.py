"""The items of a JSON Lines file or of a JSON array, one at a time, each with its line."""

import json
import math
import re
from collections.abc import Iterator
from typing import TextIO

from tagging import limits
from tagging.errors import InputError
from tagging.formats.reading.lines import ABANDONED, CHUNK, TOO_LONG, numbered
from tagging.storable import TOO_DEEP

SUFFIXES = (".jsonl", ".json", ".ndjson")
_LAID_OUT = re.compile(r"\s*(\[|\{\s*\n)")  # an array, or objects that spread over lines
_BETWEEN = re.compile(r"[\s,]*")


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise ValueError
    return value


# Python and pandas write a missing value as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_finite)


def read(file: TextIO) -> Iterator[tuple[int, object]]:
    """An item that cannot be read comes as an InputError."""
    laid_out = _LAID_OUT.match(file.read(4096))
    file.seek(0)
    return _spread(file) if laid_out else _lines(file)


def _lines(file: TextIO) -> Iterator[tuple[int, object]]:
    for number, line in numbered(file):
        # Files that were joined keep their byte order marks.
        if line := line.lstrip("\ufeff").strip():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                yield number, InputError(_explain(error))


def _spread(file: TextIO) -> Iterator[tuple[int, object]]:
    """Only the item in hand is held. One that does not parse may just need more of the file."""
    text, at, line = "", 0, 1
    in_array = False
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        at = start
        if at == len(text):
            text, at = file.read(CHUNK), 0
            if not text:
                if in_array:
                    yield line, InputError("The JSON array is never closed: the file is cut short.")
                return
        elif text[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
        else:
            try:
                item, end = _DECODER.raw_decode(text, at)
            except (ValueError, RecursionError) as error:
                too_long = len(text) - at > limits.RECORD_LENGTH
                if not too_long and (more := file.read(max(CHUNK, len(text) - at))):
                    text, at = text[at:] + more, 0
                    continue
                unclear = too_long and getattr(error, "msg", "").startswith("Unterminated")
                line += text.count("\n", at, getattr(error, "pos", at))
                reason = TOO_LONG if unclear else _explain(error)
                yield line, InputError(f"{reason} {ABANDONED}")
                return
            yield line, item
            line += text.count("\n", at, end)
            at = end


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
    return TOO_DEEP if isinstance(error, RecursionError) else "The JSON holds too large a number."
