"""The libraries that come with an extra, and what to say where one is missing."""

from importlib.util import find_spec
from typing import Any

from tagging.errors import InputError

_LIBRARIES = {"neural": ("torch", "transformers"), "spacy": ("spacy",)}


def lack_of(extra: str) -> str:
    """How to get the extra; empty if it is installed."""
    if all(map(find_spec, _LIBRARIES[extra])):
        return ""
    return f"This needs the {extra} extra. Run: pip install 'goldspan[{extra}]'"


def spacy() -> Any:
    if lack := lack_of("spacy"):
        raise InputError(lack)
    import spacy

    return spacy
