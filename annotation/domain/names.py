"""What may be a name."""

import re

from tagging.errors import InputError
from tagging.storable import is_one_line


def check_name(thing: str, name: str, *, longest: int) -> None:
    """Any text on one line."""
    if not name or name != name.strip() or not is_one_line(name):
        raise InputError(
            f"{name[:longest]!r} cannot name {_a(thing)}: use one line of text, with no space at "
            "either end."
        )
    if len(name) > longest:
        raise InputError(f"The name of {_a(thing)} can have at most {longest} characters.")


def check_path_name(thing: str, name: str, *, longest: int) -> None:
    """A name that also stands in an address or names a file."""
    check_name(thing, name, longest=longest)
    if not re.fullmatch(r"\w[\w. -]*", name):
        raise InputError(
            f"“{name}” cannot name {_a(thing)}: use letters, digits, spaces, dots and hyphens."
        )


def _a(thing: str) -> str:
    return f"an {thing}" if thing[0] in "aeio" else f"a {thing}"
