"""How spans are stored: a list of them is one column, so a save is one write however long it is.

The column holds JSON, `[[start, end, label id], [start, end, label id, {details}]]`. It names
labels by id, so renaming or merging a label rewrites nobody's work.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from tagging.spans import Span

if TYPE_CHECKING:
    from annotation.models.layers import Label


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def details_of(span: Span) -> dict[str, Any]:
    """All that a span holds beyond its range and label."""
    details: dict[str, Any] = msgspec.to_builtins(span)
    del details["start"], details["end"], details["label"]
    return details


class LabelSet:
    """A layer's labels, and its spans to and from their stored form."""

    def __init__(self, labels: Sequence["Label"]) -> None:
        by_id = {label.id: label for label in labels}
        self.current = [label for label in labels if label.merged_into_id is None]
        self.active = [label for label in self.current if not label.retired]
        self.retired = {label.name for label in self.current if label.retired}
        self._unasked: dict[tuple[int, bool, str], tuple[str, ...]] = {}
        # A merged label, under its old id or its old name, stands for the one that it joined.
        self.by_name = {label.name: by_id[label.merged_into_id or label.id] for label in labels}
        self._names: dict[int | None, str] = {
            label.id: self.by_name[label.name].name for label in labels
        }

    def id_of(self, name: str | None) -> int | None:
        return self.by_name[name].id if name else None

    def name_of(self, pk: int) -> str | None:
        """None for a label that went when its import was undone."""
        return self._names.get(pk)

    def ids_of(self, label: "Label") -> list[int]:
        """The label's id, and those of the labels that were merged into it."""
        return [pk for pk, name in self._names.items() if pk and name == label.name]

    def span(self, start: int, end: int, label: int | None, details: Any = None) -> Span:
        if details:
            return Span(start, end, self._names.get(label), **details)
        return Span(start, end, self._names.get(label))

    def rows(self, spans: Iterable[Span]) -> list[list[Any]]:
        return [
            [span.start, span.end, self.id_of(span.label), *filter(None, [details_of(span)])]
            for span in spans
        ]

    def spans(self, rows: Iterable[Sequence[Any]]) -> list[Span]:
        return [self.span(*row) for row in rows]

    def pack(self, spans: Iterable[Span]) -> str:
        return to_json(self.rows(spans))

    def unpack(self, packed: str) -> list[Span]:
        return self.spans(msgspec.json.decode(packed))

    def pack_names(self, names: Iterable[str]) -> str:
        return " ".join(str(self.by_name[name].id) for name in names)

    def unasked(self, version: int, *, imported: bool, listed: str = "") -> tuple[str, ...]:
        """The labels that work done under a version of the layer says nothing about.

        Imported work is complete for the labels that imports made, unless its file `listed` them.
        """
        key = (version, imported, listed)
        if key not in self._unasked:
            names = {self._names.get(int(pk)) for pk in listed.split()}
            self._unasked[key] = tuple(
                label.name
                for label in self.active
                if label.name in names
                or (label.missing_from(version) and not (imported and label.imported))
            )
        return self._unasked[key]
