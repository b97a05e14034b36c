"""A changed text, imported on purpose, is a new document that follows the one it corrects."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotation.domain.importing.request import successor_id
from annotation.models import Project
from tagging.formats import Entry


def rename_changed(project: Project, entries: Sequence[Entry]) -> None:
    """Give a new id to each record whose own is known with another text.

    It stays in its predecessor's split, since the two are all but copies.
    """
    stored = project.documents.filter(external_id__in=[entry.record.id for entry in entries])
    known = {each.external_id: each for each in stored.defer("meta", "supplied")}
    for entry in entries:
        record = entry.record
        earlier = known.get(record.id or "")
        if earlier is None or earlier.text == record.text:
            continue
        entry.record = replace(
            record,
            id=successor_id(record),
            predecessor=earlier.external_id,
            group=record.group or earlier.group,
            time=record.time or earlier.time or None,
            split=earlier.split or record.split,
        )
        note = f"“{record.id}” has a changed text, and its successor is “{entry.record.id}”."
        entry.notes = [*entry.notes, note]
