"""What reading a record turns up besides its text and spans."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from tagging.records import Record
from tagging.spans import Span


class Findings:
    """The notes on one record, and what it holds that Goldspan does not model."""

    def __init__(self, tool: str = "") -> None:
        self.tool = tool
        self.notes: list[str] = []
        self.counts: dict[str, int] = {}
        self._held: dict[str, list[Any]] = {}

    def keep(self, what: str, items: Iterable[Any]) -> None:
        """Hold the items for the metadata, under the tool's name and `what`, and count them."""
        if items := list(items):
            self._held.setdefault(what, []).extend(items)
            self.count(what, len(items))

    def count(self, what: str, number: int = 1) -> None:
        """For what the reader puts in the metadata itself."""
        if number:
            self.counts[what] = self.counts.get(what, 0) + number

    def added_to(self, record: Record) -> Record:
        if not self._held:
            return record
        return replace(record, meta=merged(record.meta, {self.tool: self._held}))


def merged(meta: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """A key that is taken gets an underscore, so that nothing is overwritten."""
    both = dict(meta)
    for key, value in more.items():
        while key in both:
            key += "_"
        both[key] = value
    return both


def pointer(span: Span) -> list[Any]:
    """How kept metadata, such as a relation, names a span."""
    return [span.start, span.end, span.label]
