from typing import Any

from tagging.errors import InputError


class Clash(InputError):
    """Someone, or another tab, got there first. `current` is how things stand now."""

    def __init__(self, message: str, current: Any = None) -> None:
        super().__init__(message)
        self.current = current


class TooMany(InputError):
    """Tried too often. Waiting puts it right."""
