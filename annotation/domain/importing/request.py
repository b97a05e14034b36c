"""What an import is asked to do, and what that makes of each record."""

import hashlib
from typing import Literal

import msgspec
from msgspec.structs import replace

from annotation.models import Project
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
    split: Literal["train", "dev", "test", "named"] | None = None  # named: by each file's name
    successors: bool = False  # a known id with a changed text becomes a new document
    dry_run: bool = False

    def __post_init__(self) -> None:
        self.reading()

    def reading(self, project: Project | None = None) -> ReadOptions:
        """Unless these options say how dates are ordered, the project does."""
        day_first = project.day_first if project and self.day_first is None else self.day_first
        named = self.split == "named"
        return ReadOptions(self.format, self.encoding, self.columns, day_first, named)


class Interpreter:
    """Gives each record its id, and puts its spans to the use that was asked for."""

    def __init__(self, options: ImportOptions) -> None:
        self.options = options
        self._occurrences: dict[bytes, int] = {}

    def interpret(self, record: Record) -> Record:
        if self.options.split and self.options.split != "named":
            record = replace(record, split=self.options.split)
        if record.wanted < 1:
            raise InputError("“wanted” must be 1 annotator or more.")
        if not record.id:
            record = replace(record, id=self._identify(record))
        if record.derived and not _follows(record):
            record = replace(record, derived=False)  # someone has edited the file's gold
        return self._put_to_use(record)

    def _identify(self, record: Record) -> str:
        """A hash of the split, the text and which occurrence of that text this is.

        Each annotator's occurrences are counted apart, so one file a person gives one document.
        """
        text = _digest(f"{record.split}\n{record.text}")
        counted = text + "\0".join([work.annotator for work in record.annotations]).encode()
        self._occurrences[counted] = count = self._occurrences.get(counted, 0) + 1
        return _digest(text.hex(), str(count)).hex()

    def _put_to_use(self, record: Record) -> Record:
        name = self.options.annotator
        use = self.options.use or ("annotations" if name else None)
        if use is None:
            waiting = record.spans is None and record.unreviewed is not None
            return replace(record, spans=record.unreviewed, review=True) if waiting else record
        bare = replace(
            record,
            spans=None,
            unasked=(),
            derived=False,
            review=False,
            flagged=False,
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


def successor_id(record: Record) -> str:
    """The id that a changed text takes. It follows from the text, so a second run adds nothing."""
    return f"{record.id}@{_digest(record.text).hex()[:8]}"


def _digest(*parts: str) -> bytes:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest()


def _follows(record: Record) -> bool:
    """Whether the record's gold is what its annotations and decisions give."""
    work = {each.annotator: each.spans for each in record.submitted()}
    outcome = settle(work, wanted=record.wanted, rulings=record.decisions)
    finished = len(work) >= record.wanted and not outcome.disputes
    return finished and sorted(outcome.gold) == record.spans
