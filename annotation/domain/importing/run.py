"""One import, a batch at a time. Good records go in, and each bad one is listed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.exporting import splits
from annotation.domain.importing import storing, successors
from annotation.domain.importing.admission import Admission, Admitted, Known, marked
from annotation.domain.importing.request import ImportOptions, Interpreter
from annotation.domain.setup import label_schemes, labels, layers, projects
from annotation.models import Job, Layer, Project
from tagging.errors import InputError
from tagging.formats import Entry, Rejection
from tagging.splits import HELD

# A batch is one transaction, and short enough that nobody's save waits long behind it.
BATCH_RECORDS = 500
BATCH_CHARACTERS = 250_000
SPAN_COST = 40  # storing a span takes about as long as this many characters


class Report(msgspec.Struct):
    project: str = ""
    layers: list[str] = []
    documents: int = 0  # that are new, or that took something new
    spans: int = 0
    skipped: int = 0  # records that were known in full
    held: int = 0  # new documents that are newer than the test set, and wait outside the splits
    adjusted: list[Rejection] = []
    rejected: list[Rejection] = []
    kept: dict[str, int] = {}  # counts of what is not modelled, and went into metadata
    dry_run: bool = False

    def counts(self) -> dict[str, int]:
        return {
            "documents": self.documents,
            "spans": self.spans,
            "skipped": self.skipped,
            "adjusted": len(self.adjusted),
            "rejected": len(self.rejected),
        }


class Run:
    """One attempt at an import job.

    It adds to the job's `params` the `layers` and `labels` that it has made, and the counts that
    it has `got` in so many `batches`. Unlike a result, these are there however the job ends. The
    next attempt counts on from them, and reads those batches again only for their remarks.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        self.options = msgspec.convert(job.params["options"], ImportOptions)
        slug = projects.slug_of(job.params["project"])
        self._batch, self._counted_batches = 0, job.params.get("batches", 0)
        counts = ("documents", "spans", "skipped") if self._counted_batches else ()
        carried = {name: job.params["got"][name] for name in counts}
        self.report = Report(project=slug, dry_run=self.options.dry_run, **carried)
        self.layer: Layer | None = None  # the last one that took anything
        self._own_layers = _layers_of_unfinished_imports(job)
        self._placer = splits.Placer()
        self._counted: set[str | None] = set()  # ids that no document's `source` shows as counted
        self._kept: Counter[str] = Counter()
        self._file_order: dict[str, int] = {}

    def take(self, items: Iterable[Entry | Rejection]) -> Report:
        for batch in self._batches(items):
            self._batch += 1
            with transaction.atomic():
                self._take_batch(batch)
                transaction.set_rollback(self.options.dry_run)
        self.report.kept = dict(self._kept)
        for remarks in (self.report.rejected, self.report.adjusted):
            remarks.sort(key=lambda remark: (self._file_order[remark.file], remark.line))
        self._note_progress()
        return self.report

    def _batches(self, items: Iterable[Entry | Rejection]) -> Iterator[list[Entry]]:
        interpreter = Interpreter(self.options)
        batch, size = [], 0
        for item in items:
            self._file_order.setdefault(item.file, len(self._file_order))
            if isinstance(item, Rejection):
                self.report.rejected.append(item)
                continue
            try:
                item.record = interpreter.interpret(item.record)
            except InputError as error:
                self._reject(item, error)
                continue
            batch.append(item)
            size += len(item.record.text) + SPAN_COST * sum(map(len, marked(item.record)))
            if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _take_batch(self, batch: list[Entry]) -> None:
        """In rounds, so that a record finds an earlier one with its id stored."""
        project = projects.find_or_create(self.job.params["project"], by=self.job.by)
        projects.lock(project)  # one import at a time
        if not self.options.dry_run:
            self.job.project = project
        rounds: dict[tuple[int, str], list[Entry]] = defaultdict(list)
        repeats: dict[str | None, int] = {}
        for entry in batch:
            name = self.options.layer or layers.usual_name(_kind_for(entry))
            repeats[entry.record.id] = count = repeats.get(entry.record.id, 0) + 1
            rounds[count, name].append(entry)
        for (_, name), entries in sorted(rounds.items(), key=lambda each: each[0][0]):
            self._take_round(self._layer(project, name, entries[0]), entries)
        if not self.options.dry_run:
            self._note_progress()

    def _layer(self, project: Project, name: str, first: Entry) -> Layer:
        if name not in self.report.layers:
            self.report.layers.append(name)
        layer = project.layers.filter(name=name).first()
        if layer and layer.labels.exists():  # or else its scheme is still the files' to bring
            return layer
        self._own_layers.add(name)
        self._remember("layers", [name])
        kind = _kind_for(first)
        return layer or layers.create(project=project, name=name, kind=kind, by=self.job.by)

    def _take_round(self, layer: Layer, entries: list[Entry]) -> None:
        if self.options.successors:
            successors.rename_changed(layer.project, entries)
        for entry in entries:
            if entry.record.label_scheme:
                self._take_scheme(layer, entry)
        ids = [entry.record.id or "" for entry in entries]
        admission = Admission(layer, ids, sets_rules=layer.name in self._own_layers)
        taken = []
        for external_id, entry in zip(ids, entries, strict=True):
            try:
                admitted = admission.admit(entry.record)
            except InputError as error:
                self._reject(entry, error)
                continue
            self._count(entry, admitted, admission.known.get(external_id))
            if admitted:
                taken.append(admitted)
        if not taken:
            return
        if admission.new_labels:
            names, by = admission.new_labels, self.job.by
            made = labels.add_labels(layer=layer, names=names, imported=True, by=by)
            self._remember("labels", [label.id for label in made])
        new = [each for each in taken if each.known is None]
        placed = self._placer.place(layer.project, [each.record for each in new])
        for each, record in zip(new, placed, strict=True):
            if each.record.split not in ("", record.split):
                entry = entries[ids.index(record.id or "")]
                note = (
                    f"“{record.id}” follows its group to {record.split}, not {each.record.split}."
                )
                self.report.adjusted.append(Rejection(entry.file, entry.line, note, record.id))
            each.record = record
            self.report.held += record.split == HELD
        storing.store(layer, taken, self.job)
        log("documents:imported", by=self.job.by, layer=layer, job=self.job.id, count=len(taken))
        self.layer = layer

    def _take_scheme(self, layer: Layer, entry: Entry) -> None:
        try:
            made = label_schemes.adopt(layer=layer, given=entry.record.label_scheme, by=self.job.by)
            self._remember("labels", [label.id for label in made])
        except InputError as error:
            note = f"Did not take all of the file's label scheme. {error}"
            self.report.adjusted.append(Rejection(entry.file, entry.line, note))

    def _count(self, entry: Entry, admitted: Admitted | None, known: Known | None) -> None:
        report, record = self.report, entry.record
        again = not admitted and self._batch <= self._counted_batches
        ours = known is not None and known.source_id == self.job.id
        notes = [*entry.notes, *admitted.notes] if admitted else [*entry.notes] if again else []
        for name in ("group", "time", "split") if known else ():
            if getattr(record, name) and getattr(record, name) != getattr(known, name):
                notes.append(f"“{record.id}” is known, and keeps the {name} that it has.")
        if ours and self.job.id and not (admitted or again):
            notes.append(f"Skipped “{record.id}”: an earlier record of this import is the same.")
        if notes:
            report.adjusted += [
                Rejection(entry.file, entry.line, note, record.id) for note in notes
            ]
        if again:
            report.held += bool(ours and known and known.split == HELD)
            self._kept.update(entry.kept)
        if admitted is None:
            report.skipped += not again
            return
        if known is None and not self.options.dry_run:
            report.documents += 1
        elif record.id not in self._counted and not ours:
            self._counted.add(record.id)
            report.documents += 1
        report.spans += sum(map(len, marked(admitted.record)))
        if entry.kept:
            self._kept.update(entry.kept)

    def _reject(self, entry: Entry, error: InputError) -> None:
        self.report.rejected.append(Rejection(entry.file, entry.line, str(error)))

    def _remember(self, what: str, made: list[Any]) -> None:
        if not self.options.dry_run:
            self.job.params.setdefault(what, []).extend(made)

    def _note_progress(self) -> None:
        self.job.params["got"] = self.report.counts()
        if not self.options.dry_run:
            self.job.params["batches"] = max(self._batch, self._counted_batches)
        if self.job.id:
            self.job.save(update_fields=["project", "params"])


def _kind_for(entry: Entry) -> str:
    return Layer.Kind.TOKENS if entry.record.token_tags else Layer.Kind.SPANS


def _layers_of_unfinished_imports(job: Job) -> set[str]:
    """An import that completes another has the same say in the rules of the layers it made."""
    if job.project is None:
        return set()
    unfinished = job.project.jobs.filter(kind=job.kind).exclude(state=Job.State.DONE)
    found = unfinished.values_list("params", flat=True)
    alike = (params for params in found if params["files"] == job.params["files"])
    return {name for params in alike for name in params.get("layers", ())}
