"""What an import is asked to do, and what that makes of each record."""

import hashlib
from collections import Counter
from typing import Literal

import msgspec
from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats import ReadOptions
from tagging.gold import settle
from tagging.records import Record, Work
from tagging.spans import Span

Use = Literal["gold", "annotations", "suggestions", "text"]


class ImportOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    use: Use | None = msgspec.field(default=None, name="as")
    annotator: str | None = None
    layer: str | None = None
    format: str | None = None
    encoding: str = "utf-8-sig"
    columns: dict[str, str] = {}
    day_first: bool | None = None
    split: Literal["train", "dev", "test"] | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        self.reading()

    def reading(self) -> ReadOptions:
        return ReadOptions(self.format, self.encoding, self.columns, self.day_first)


class Interpreter:
    """Gives each record its id, and puts its spans to the use that was asked for."""

    def __init__(self, options: ImportOptions) -> None:
        self.options = options
        self._occurrences: Counter[bytes] = Counter()

    def interpret(self, record: Record) -> Record:
        if self.options.split:
            record = replace(record, split=self.options.split)
        if record.id is None:
            record = replace(record, id=self._identify(record))
        if record.derived and not _follows(record):
            record = replace(record, derived=False)  # someone has edited the file's gold
        return self._put_to_use(record)

    def _identify(self, record: Record) -> str:
        """A hash of the split, the text and which occurrence of that text this is.

        Each annotator's occurrences are counted apart, so one file a person gives one document.
        """
        text = _digest(f"{record.split}\n{record.text}")
        counted = text + _digest(*(work.annotator for work in record.annotations))
        self._occurrences[counted] += 1
        return _digest(text.hex(), str(self._occurrences[counted])).hex()

    def _put_to_use(self, record: Record) -> Record:
        name = self.options.annotator
        use = self.options.use or ("annotations" if name else None)
        if use is None:
            return record
        bare = replace(
            record,
            spans=None,
            unasked=(),
            derived=False,
            annotations=[],
            decisions=[],
            suggestions=None,
        )
        if use == "text":
            return bare
        if use == "suggestions":
            spans = self._spans(record) if record.suggestions is None else record.suggestions
            return replace(bare, suggestions=spans)
        if use == "gold":
            return replace(bare, spans=self._spans(record), unasked=record.unasked)
        if record.annotations and not name:
            return replace(bare, annotations=record.annotations)
        spans = self._spans(record)
        if spans is None:
            return bare
        if not name:
            raise InputError("The file does not say whose spans these are. Name an annotator.")
        return replace(bare, annotations=[Work(name, spans, unasked=record.unasked)])

    def _spans(self, record: Record) -> list[Span] | None:
        """The one set of spans that the record has, or the named annotator's."""
        submitted = record.submitted()
        for work in submitted:
            if work.annotator == self.options.annotator:
                return work.spans
        if record.spans is not None or not submitted:
            return record.spans
        if len(submitted) > 1:
            names = ", ".join(work.annotator for work in submitted)
            raise InputError(f"Several annotators marked this ({names}). Name the one to take.")
        return submitted[0].spans


def _digest(*parts: str) -> bytes:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest()


def _follows(record: Record) -> bool:
    """Whether the record's gold is what its annotations and decisions give."""
    work = {each.annotator: each.spans for each in record.submitted()}
    outcome = settle(work, wanted=record.wanted, rulings=record.decisions)
    finished = len(work) >= record.wanted and not outcome.disputes
    return finished and sorted(outcome.gold) == record.spans
