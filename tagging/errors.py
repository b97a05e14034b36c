"""The one kind of error that is the user's to fix, and the usual ways to word it."""

from collections.abc import Collection
from typing import TypeVar

import msgspec

T = TypeVar("T")


class InputError(ValueError):
    """Input that cannot be taken. The message says what was wrong and what to do about it."""


def check_choice(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"There is no {kind} “{name}”. Choose from: {', '.join(known)}.")


def converted(value: object, shape: type[T], complaint: str, *, strict: bool = True) -> T:
    """Parsed JSON as `shape`. If it does not fit, the message is the complaint and the cause."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise InputError(f"{complaint}: {str(error).removesuffix('.')}.") from None


def shorten(text: str, limit: int = 60) -> str:
    """Text on one line and short enough for a message."""
    line = text[:limit].replace("\r", "").replace("\n", "↵")
    return line + "…" if len(text) > limit else line
