"""The choices that reading and writing take. Senseless ones are refused when they are made."""

from collections.abc import Mapping, Sequence

import msgspec

from tagging.errors import InputError, check_choice
from tagging.formats.table import format_named
from tagging.schemes import SCHEMES

OVERLAPS = ("reject", "longest")
UNKNOWN = ("reject", "mask", "drop-sentence")
SUBWORDS = ("first", "propagate")


class ReadOptions(msgspec.Struct, frozen=True):
    format: str | None = None  # None: each file's own, as recognised
    encoding: str = "utf-8-sig"
    columns: Mapping[str, str] = {}  # a role, such as text or tag, and its column's name or number
    day_first: bool | None = None  # how to read 03/04/2026
    named_splits: bool = False  # any file whose name mentions a split gives that split

    def __post_init__(self) -> None:
        if self.format is not None:
            format_named(self.format)
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding “{self.encoding}”. Try utf-8, utf-16, cp1252 or latin-1."
            ) from None


class WriteOptions(msgspec.Struct, frozen=True):
    format: str
    scheme: str = "bio"
    overlaps: str | None = None  # None: kept where the format can, else rejected
    unknown: str | None = None  # None: kept or masked where the format can, else rejected
    tokenizer: str | None = None
    subwords: str = "first"
    labels: Sequence[str] = ()  # the layer's, in order, for formats that number them

    def __post_init__(self) -> None:
        target = format_named(self.format)
        if self.tokenizer:
            if self.format not in ("huggingface", "conll", "jsonl"):
                raise InputError("Subwords can be written as huggingface, conll or jsonl.")
            target = format_named("huggingface")  # its windows are written in each of them
        check_choice("scheme", self.scheme, SCHEMES)
        check_choice("policy for subwords", self.subwords, SUBWORDS)
        if self.overlaps is not None:
            check_choice("policy for overlaps", self.overlaps, OVERLAPS)
        if self.unknown is not None:
            check_choice("policy for unknowns", self.unknown, UNKNOWN)
        if not target.writes:
            raise InputError(f"{target.title} can be imported, but not exported.")
        if self.scheme != "bio" and not target.schemes:
            raise InputError(f"{target.title} has no choice of tagging scheme: leave it out.")
        kept_anyway = (self.format, self.unknown) == ("jsonl", "mask")
        if self.unknown in ("mask", "drop-sentence") and not (target.by_token or kept_anyway):
            raise InputError(
                f"“{self.unknown}” is for formats with one tag a token, such as CoNLL, "
                f"and not for {target.title}."
            )
        if self.unknown == "drop-sentence" and self.format == "spacy":
            raise InputError("A spaCy document keeps its whole text. Mask what is unknown instead.")
        if self.subwords != "first" and not self.tokenizer:
            raise InputError("Tags can only be propagated to subwords if a tokenizer is named.")
