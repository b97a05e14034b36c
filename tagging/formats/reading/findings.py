"""What reading another tool's record turns up besides its spans, and that record's own keys."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.jsonl import ROLES, to_record
from tagging.formats.reading.source import Source
from tagging.formats.reports import Entry
from tagging.records import Record
from tagging.spans import Span

T = TypeVar("T")
# In another tool's file, a key such as "sentences" is the user's own and not the native one.
_NATIVE = frozenset(Record.__struct_fields__) - {*ROLES, "meta"}


class Findings:
    """The notes on one record, and what it holds that Goldspan does not model."""

    def __init__(self, tool: str) -> None:
        self.tool = tool
        self.notes: list[str] = []
        self._held: dict[str, list[Any]] = {}
        self._keys: Counter[str] = Counter()

    def keep(self, what: str, items: Iterable[Any]) -> None:
        """Puts the items in the metadata, under the tool's name and `what`, and counts them."""
        if items := list(items):
            self._held.setdefault(what, []).extend(items)

    def count(self, kept: Mapping[str, int]) -> None:
        """For what is in the metadata already."""
        self._keys.update(kept)

    def record(self, fields: dict[str, Any], source: Source) -> Record:
        """The text, id, group, time and split among some keys, with the others as metadata."""
        picked = source.options.columns.values()
        record, kept = to_record(
            {
                f"original_{key}" if key.lower() in _NATIVE and key not in picked else key: value
                for key, value in fields.items()
            },
            source,
        )
        self.count(kept)
        return record

    def entry(self, source: Source, record: Record, line: int) -> Entry:
        if self._held:
            key = self.tool
            while key in record.meta:
                key += "_"
            record = replace(record, meta={**record.meta, key: self._held})
        kept = {what: len(items) for what, items in self._held.items()}
        return source.entry(record, line, self.notes, {**self._keys, **kept})


def shaped(value: object, shape: type[T], what: str) -> T:
    """Parsed JSON as the type that a tool's documentation gives it."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{what} is not as the format has it: {error}.") from None


def pointer(span: Span) -> list[Any]:
    """How kept metadata, such as a relation, names a span."""
    return [span.start, span.end, span.label]


def own_fields(record: Record) -> dict[str, Any]:
    """The keys that another tool can carry along for `Findings.record` to read again."""
    return {key: value for key in (*ROLES, "meta") if (value := getattr(record, key))}
