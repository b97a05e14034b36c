"""What a record adds to a document that is known already. Nothing stored is ever overwritten."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.gold import settle
from tagging.records import Record
from tagging.spans import Span


def new_in(record: Record, stored: Record, imported: Sequence[Span] | None) -> Record | None:
    """The record less what its task has, or None if that leaves nothing.

    `imported` is the gold that an earlier import gave the task.
    """
    known = {work.annotator: work for work in stored.annotations}
    for work in record.annotations:
        if work.annotator in known and _bare(work.spans) != _bare(known[work.annotator].spans):
            raise InputError(
                f"“{record.id}” already has other spans by {work.annotator}, which are kept."
            )
    if stored.decisions and any(ruling not in stored.decisions for ruling in record.decisions):
        raise InputError(f"“{record.id}” already has other decisions, which are kept.")
    new = replace(
        record,
        spans=_new_gold(record, stored, imported),
        annotations=[work for work in record.annotations if work.annotator not in known],
        decisions=[] if stored.decisions else record.decisions,
        suggestions=None if record.suggestions == stored.suggestions else record.suggestions,
    )
    adds = new.spans is not None or new.annotations or new.decisions or new.suggestions is not None
    return new if adds else None


def consequences(new: Record, stored: Record) -> list[str]:
    """What the report must say of taking what is `new`."""
    if new.spans is None or stored.spans is None or _bare(new.spans) == _bare(stored.spans):
        return []
    return [f"This gold outranks what the annotators of “{new.id}” marked, which is kept."]


def joined_meta(stored: dict[str, Any], record: Record, layer: str) -> dict[str, Any]:
    """A known document's metadata with the record's. A key that differs is kept beside its twin,
    named for the annotators, or the layer, that it came with."""
    whose = ", ".join(work.annotator for work in record.annotations) or layer
    joined = dict(stored)
    for key, value in record.meta.items():
        name = key if joined.get(key, value) == value else f"{key} ({whose})"
        while joined.setdefault(name, value) != value:
            name += "_"
    return joined


def _new_gold(record: Record, stored: Record, imported: Sequence[Span] | None) -> list[Span] | None:
    if record.spans is None or record.derived:
        return None
    gold = _bare(record.spans)
    if imported is not None:
        if gold in (_bare(imported), _bare(stored.spans or ())):
            return None
        raise InputError(f"“{record.id}” already has other gold, which is kept.")
    if settle({}, imported=list(gold), rulings=stored.decisions).gold.keys() != gold:
        raise InputError(f"“{record.id}” has a decision that differs from this gold, and is kept.")
    return record.spans


def _bare(spans: Sequence[Span]) -> set[Span]:
    return {span.bare() for span in spans}
