"""What can be stored, whether it comes in a file or in a request."""

import re
from collections.abc import Iterator
from typing import Any

from tagging import limits
from tagging.errors import InputError

TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels."
_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")  # in JSON, where a backslash is doubled
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def holds_nul(json: bytes) -> bool:
    """PostgreSQL stores no NUL character, not even in JSON."""
    return b"\\u0000" in json and _NUL.search(json) is not None


def is_one_line(name: str) -> bool:
    """Whether it has no tab, line break or other control character."""
    return _CONTROL.search(name) is None


def levels(data: Any) -> Iterator[list[Any]]:
    """The values in parsed JSON, one depth at a time. Past the limit, an InputError."""
    values = [data]
    for _ in range(limits.JSON_DEPTH + 1):
        yield values
        values = [
            child
            for each in values
            if isinstance(each, (dict, list, tuple))
            for child in (each.values() if isinstance(each, dict) else each)
        ]
        if not values:
            return
    raise InputError(TOO_DEEP)


def cleaned(message: str) -> str:
    """A message may quote bad input, and must still be fit to print and to store."""
    return message.encode(errors="replace").decode().replace("\0", "␀")
