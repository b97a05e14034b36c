"""Deciding what of a batch of records goes into a layer."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotation.domain import records
from annotation.domain.adjudicating import evidence
from annotation.domain.annotating import marks
from annotation.domain.importing import novelty
from annotation.domain.names import check_name
from annotation.domain.setup import holding, labels
from annotation.domain.text import segments
from annotation.models import Document, Layer, Segmentation, Task, Tokenization
from tagging import limits
from tagging.errors import InputError
from tagging.records import Record, Ruling
from tagging.spans import Offsets, Span, first_overlap


class Known(NamedTuple):
    """A document that the project has already."""

    id: int
    text: str
    supplied: str
    source_id: int | None
    group: str
    time: str
    split: str
    meta: str


class KnownTask(NamedTuple):
    id: int
    imported: str
    tokenization_id: int | None
    base_version: int
    unasked: str
    review: bool


@dataclasses.dataclass(slots=True)
class Admitted:
    """What to store: a record, less whatever its document and task have already."""

    record: Record
    known: Known | None
    task: KnownTask | None
    notes: Sequence[str] = ()
    document_id: int = 0  # these two are set as it is stored
    task_id: int = 0


def marked(record: Record) -> Iterator[list[Span]]:
    """Each set of spans that the record brings, and that must keep the layer's rules."""
    if record.spans is not None and not record.derived:
        yield record.spans
    for work in record.annotations:
        yield work.spans
    if record.suggestions:
        yield record.suggestions


def label_names(record: Record) -> Iterator[str]:
    for spans in marked(record):
        yield from [span.label for span in spans if span.label]
    for ruling in record.decisions:
        yield from [s.label for s in ruling.spans + ruling.weighed + ruling.spared if s.label]
    yield from record.unasked
    for work in record.annotations:
        yield from work.unasked
        yield from [span.label for span in work.dismissed if span.label]


def people_in(record: Record) -> list[str]:
    deciders = [ruling.by for ruling in record.decisions if ruling.by]
    return [work.annotator for work in record.annotations] + deciders


def tokenization_for_tags(layer: Layer) -> Tokenization:
    """Tags from a file stay on the file's tokens, whatever the project has moved on to."""
    project = layer.project
    if project.tokenization.tokenizer == "supplied":
        return project.tokenization
    return project.tokenizations.earliest("id")


class Admission:
    """Holds what the project already has of some records, each of which has a different id."""

    def __init__(self, layer: Layer, ids: Sequence[str], *, sets_rules: bool) -> None:
        self.layer = layer
        holding.hold(layer)
        self._rules = layer.rules
        if sets_rules and not layer.token_tags:  # the import brings the scheme, so it decides
            self._rules = dataclasses.replace(layer.rules, overlap=True)
        self.new_labels: dict[str, None] = {}
        rows = Document.objects.filter(project=layer.project, external_id__in=ids)
        self.known = {
            row[0]: Known(*row[1:]) for row in rows.values_list("external_id", *Known._fields)
        }
        tasks = layer.tasks.filter(document_id__in=[each.id for each in self.known.values()])
        self._tasks = {
            row[0]: KnownTask(*row[1:])
            for row in tasks.values_list("document_id", *KnownTask._fields)
        }
        task_ids = [task.id for task in self._tasks.values()]
        evidence.lock_with_work(task_ids)  # so that nobody saves what the import takes to be absent
        parts = records.Part.WORK | records.Part.SUGGESTIONS
        self._stored = records.load(layer, task_ids, parts) if task_ids else {}

    def admit(self, record: Record) -> Admitted | None:
        """None if the record adds nothing; an InputError if it cannot be taken."""
        known = self.known.get(record.id or "")
        if known and known.text != record.text:
            raise InputError(
                f"“{record.id}” is known with another text, and a document's text never changes. "
                "Give it a new id, or import it as a successor (--successors)."
            )
        record = self._fitted(record)
        task = self._tasks.get(known.id) if known else None
        admitted = Admitted(record, known, task)
        if task:
            imported = self.layer.label_set.unpack(task.imported) if task.imported else None
            new = novelty.new_in(record, self._stored[task.id], imported)
            if new is None:
                return None
            admitted.record = new
            admitted.notes = novelty.consequences(new, self._stored[task.id])
        self._check(admitted.record, known)
        return admitted

    def _fitted(self, record: Record) -> Record:
        """The record with its labels' present names, and values of their kinds."""
        by_name = self.layer.label_set.by_name

        def fit(spans: list[Span]) -> list[Span]:
            return [
                marks.fitted(record.text, span, by_name[span.label])
                if span.label and span.label in by_name
                else span
                for span in spans
            ]

        def fit_all(ruling: Ruling) -> Ruling:
            parts = ("spans", "weighed", "spared")
            return replace(ruling, **{part: fit(getattr(ruling, part)) for part in parts})

        return replace(
            record,
            decisions=[fit_all(ruling) for ruling in record.decisions],
            spans=record.spans and fit(record.spans),
            annotations=[replace(work, spans=fit(work.spans)) for work in record.annotations],
            suggestions=record.suggestions and fit(record.suggestions),
        )

    def _check(self, record: Record, known: Known | None) -> None:
        layer = self.layer
        for name in people_in(record):
            check_name("user", name, longest=limits.ANNOTATOR_LENGTH)
        names = [name for name in label_names(record) if name not in layer.label_set.by_name]
        if new := [name for name in dict.fromkeys(names) if name not in self.new_labels]:
            labels.check_new(layer, [*self.new_labels, *new])
        span_sets = [spans for spans in marked(record) if spans]
        tokens = self._tokens(record, known) if span_sets and self._rules.needs_tokens else ()
        for spans in span_sets:
            self._rules.check(record.text, spans, tokens)
        if self._rules.overlap and not layer.overlap and any(map(first_overlap, span_sets)):
            layer.overlap = True
            layer.save(update_fields=["overlap"])
        self.new_labels.update(dict.fromkeys(names))

    def _tokens(self, record: Record, known: Known | None) -> Sequence[Offsets]:
        layer = self.layer
        tokenization = layer.project.tokenization
        if layer.token_tags:
            task = self._tasks.get(known.id) if known else None
            pinned = task.tokenization_id if task else None
            tokenization = (
                Tokenization.objects.get(id=pinned) if pinned else tokenization_for_tags(layer)
            )
        if known is None:
            return tokenization.segmenter.segment(record.text, record.tokens).tokens
        supplied = known.supplied or self._adopt_tokens(record, known)
        source = segments.Source(known.text, supplied)
        return segments.of_documents(tokenization, {known.id: source})[known.id].tokens

    def _adopt_tokens(self, record: Record, known: Known) -> str:
        """A document that came without tokens takes those of its first file of token tags."""
        tagged = Task.objects.filter(document_id=known.id, tokenization__isnull=False)
        if not (self.layer.token_tags and record.tokens) or tagged.exists():
            return ""
        supplied = segments.pack_supplied(record)
        Document.objects.filter(id=known.id).update(supplied=supplied)
        computed = Segmentation.objects.filter(document_id=known.id, edited=False)
        computed.filter(tokenization__tokenizer="supplied").delete()
        return supplied
