"""What can be scored against gold: a tagger's version, imported predictions, or an annotator."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

from django.db.models import OuterRef, QuerySet, Subquery
from msgspec.structs import replace

from annotation.domain.background import jobs
from annotation.domain.taggers import training, versions
from annotation.models import Annotation, Layer, TaggerVersion, User
from tagging.errors import InputError
from tagging.records import Record
from tagging.spans import Span

ANNOTATOR = "annotator:"

Answer = tuple[Record, list[Span]]  # the record as it can fairly be scored, and the spans for it


class System(Protocol):
    name: str
    # What makes a score on some documents too high, as the end of a sentence about them.
    flattery: str

    def answers(self, records: Sequence[Record]) -> list[Answer | None]:
        """None where it says nothing about a record."""

    def has_seen(self, record: Record) -> bool: ...


def check_name(layer: Layer, name: str | None) -> None:
    if name and name.startswith(ANNOTATOR):
        if not _work_of(layer, name).exists():
            raise InputError(f"“{name.removeprefix(ANNOTATOR)}” has submitted nothing here.")
    else:
        training.check_name(layer, name)


def annotators(layer: Layer) -> list[str]:
    """The names under which those who have submitted something are scored or exported."""
    # Asked for one, in the order of an index. Given EXISTS, PostgreSQL reads everyone's work.
    work = _submitted(layer).filter(annotator=OuterRef("id")).order_by("submitted_at")
    people = User.objects.filter(id=Subquery(work.values("annotator")[:1])).order_by("username")
    return [ANNOTATOR + name for name in people.values_list("username", flat=True)]


def named(layer: Layer, name: str | None, progress: jobs.Progress, by: User | None) -> System:
    if name and name.startswith(ANNOTATOR):
        return Person(layer, name)
    version = training.version_for(layer, name, progress, by)
    return Imported(version) if version.tagger == TaggerVersion.IMPORTED else Trained(version)


class Trained:
    def __init__(self, version: TaggerVersion) -> None:
        self.version, self.name = version, version.name
        self.flattery = f"were in the training data of {version.name}"
        self._learned = versions.learned_ids(version)

    @cached_property
    def lessons(self) -> list[Record]:
        return list(versions.lessons_of(self.version))

    def answers(self, records: Sequence[Record]) -> list[Answer | None]:
        return list(zip(records, versions.predict(self.version, records), strict=True))

    @cached_property
    def texts(self) -> frozenset[str]:
        """What it learned from, under whichever id."""
        return frozenset(each.text for each in self.lessons if self.has_seen(each))

    def has_seen(self, record: Record) -> bool:
        return not self._learned.isdisjoint([record.id, record.predecessor])


class Imported:
    flattery = ""

    def __init__(self, version: TaggerVersion) -> None:
        self.version, self.name = version, version.name

    def answers(self, records: Sequence[Record]) -> list[Answer | None]:
        layer = self.version.layer
        rows = self.version.suggestions.filter(task__in=_tasks_of(layer, records))
        packed = dict(rows.values_list("task__document__external_id", "spans"))
        return [
            (record, layer.label_set.unpack(packed[record.id])) if record.id in packed else None
            for record in records
        ]

    def has_seen(self, record: Record) -> bool:
        return False


class Person:
    def __init__(self, layer: Layer, name: str) -> None:
        self.layer, self.name = layer, name
        self.flattery = f"have gold that came in part from {name.removeprefix(ANNOTATOR)}"
        self._own: set[str] = set()

    def answers(self, records: Sequence[Record]) -> list[Answer | None]:
        labels = self.layer.label_set
        work = _work_of(self.layer, self.name).filter(task__in=_tasks_of(self.layer, records))
        columns = ("spans", "version", "imported", "unasked", "hidden_check", "task__imported")
        rows = {
            row[0]: row
            for row in work.values_list("task__document__external_id", *columns, named=True)
        }
        self._own = {pk for pk, row in rows.items() if not (row.hidden_check or row.task__imported)}

        def answer(record: Record, row: Any) -> Answer:
            unasked = labels.unasked(row.version, imported=row.imported, listed=row.unasked)
            return replace(record, unasked=(*record.unasked, *unasked)), labels.unpack(row.spans)

        return [answer(each, rows[each.id]) if each.id in rows else None for each in records]

    def has_seen(self, record: Record) -> bool:
        """Of the records that it was last asked about."""
        return record.id in self._own


def _submitted(layer: Layer) -> QuerySet[Annotation]:
    return Annotation.objects.filter(state=Annotation.State.SUBMITTED, task__layer=layer)


def _work_of(layer: Layer, name: str) -> QuerySet[Annotation]:
    return _submitted(layer).filter(annotator__username=name.removeprefix(ANNOTATOR))


def _tasks_of(layer: Layer, records: Sequence[Record]) -> list[int]:
    documents = layer.project.documents.filter(external_id__in=[record.id for record in records])
    return list(layer.tasks.filter(document__in=documents).values_list("id", flat=True))
