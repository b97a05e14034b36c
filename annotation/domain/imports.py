"""Importing files, a batch at a time. Good records go in, and each bad one is listed."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.domain import jobs, labels, layers, projects
from annotation.domain.actions import log
from annotation.domain.importing import storing
from annotation.domain.importing.admission import Admission, Admitted, Known, marked
from annotation.domain.importing.request import ImportOptions, Interpreter
from annotation.models import Job, Layer, Project, User
from tagging import formats
from tagging.errors import InputError
from tagging.formats import Entry, Rejection

# A batch is one transaction, and short enough that nobody's save waits long behind it.
BATCH_RECORDS = 500
BATCH_CHARACTERS = 250_000


class Report(msgspec.Struct):
    project: str = ""
    layers: list[str] = []
    documents: int = 0  # that are new, or that took something new
    spans: int = 0
    skipped: int = 0  # records that were known in full
    adjusted: list[Rejection] = []
    rejected: list[Rejection] = []
    kept: dict[str, int] = {}  # counts of what is not modelled, and went into metadata
    dry_run: bool = False


def new_job(
    *, project: str, paths: Sequence[Path], options: ImportOptions, by: User | None = None
) -> Job:
    """A job that imports files into the named project, making the project if need be."""
    params = {
        "project": project,
        "paths": [str(path) for path in paths],
        "options": msgspec.to_builtins(options),
    }
    return import_files.new(project=projects.named(project), by=by, params=params)


def keep_uploads(uploads: Iterable["UploadedFile[bytes]"]) -> list[Path]:
    """Put uploaded files where a worker can read them."""
    (settings.HOME / "uploads").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=settings.HOME / "uploads"))
    paths = []
    for upload in uploads:
        path = folder / Path(upload.name or "file").name
        if path.exists():
            shutil.rmtree(folder)
            raise InputError(f"Two files are called “{path.name}”. Rename one, or send a zip.")
        with path.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        paths.append(path)
    return paths


@jobs.job("Import")
def import_files(job: Job, progress: jobs.Progress) -> jobs.Result:
    options = msgspec.convert(job.params["options"], ImportOptions)
    paths = [Path(path) for path in job.params["paths"]]
    run = _Import(job, options)
    for batch in run.batches(formats.read(paths, options.reading(), progress)):
        with transaction.atomic():
            run.take(batch)
            transaction.set_rollback(options.dry_run)
    for folder in {path.parent for path in paths}:
        if folder.parent == settings.HOME / "uploads":
            shutil.rmtree(folder)
    result: jobs.Result = msgspec.to_builtins(run.finish())
    return result


class _Import:
    def __init__(self, job: Job, options: ImportOptions) -> None:
        self.job = job
        self.options = options
        self.report = Report(project=projects.slug_of(job.params["project"]))
        self._own_layers: set[str] = set(job.params.get("made", ()))
        self._kept: Counter[str] = Counter()
        self._file_order: dict[str, int] = {}

    def batches(self, items: Iterable[Entry | Rejection]) -> Iterator[list[Entry]]:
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
            size += len(item.record.text)
            if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def take(self, batch: list[Entry]) -> None:
        """Take the batch in rounds, so that a record finds an earlier one with its id stored."""
        project = projects.find_or_create(self.job.params["project"])
        Project.objects.select_for_update(no_key=True).get(id=project.id)  # one import at a time
        if self.job.project_id is None and not self.options.dry_run:
            self.job.project = project
            self.job.save(update_fields=["project"])
        rounds: dict[tuple[int, str], list[Entry]] = defaultdict(list)
        repeats: Counter[str | None] = Counter()
        for entry in batch:
            name = self.options.layer or ("pos" if entry.record.token_tags else "entities")
            rounds[repeats[entry.record.id], name].append(entry)
            repeats[entry.record.id] += 1
        for (_, name), entries in sorted(rounds.items(), key=lambda each: each[0][0]):
            self._take_round(self._layer(project, name, entries[0]), entries)

    def finish(self) -> Report:
        report = self.report
        report.kept, report.dry_run = dict(self._kept), self.options.dry_run
        for remarks in (report.rejected, report.adjusted):
            remarks.sort(key=lambda remark: (self._file_order[remark.file], remark.line))
        return report

    def _layer(self, project: Project, name: str, first: Entry) -> Layer:
        if name not in self.report.layers:
            self.report.layers.append(name)
        if layer := project.layers.filter(name=name).first():
            return layer
        self._own_layers.add(name)
        self.job.params["made"] = sorted(self._own_layers)  # for an attempt after this one
        self.job.save(update_fields=["params"])
        kind = Layer.Kind.TOKENS if first.record.token_tags else Layer.Kind.SPANS
        return layers.create(project=project, name=name, kind=kind, by=self.job.by)

    def _take_round(self, layer: Layer, entries: list[Entry]) -> None:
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
            labels.add_labels(
                layer=layer, names=admission.new_labels, imported=True, by=self.job.by
            )
        storing.store(layer, taken, self.job)
        log("documents:imported", by=self.job.by, layer=layer, job=self.job.id, count=len(taken))

    def _count(self, entry: Entry, admitted: Admitted | None, known: Known | None) -> None:
        report, record = self.report, entry.record
        notes = list(entry.notes) if admitted else []
        for name in ("group", "time", "split") if known else ():
            if getattr(record, name) and getattr(record, name) != getattr(known, name):
                notes.append(f"“{record.id}” is known, and keeps the {name} that it has.")
        report.adjusted += [Rejection(entry.file, entry.line, note) for note in notes]
        if admitted is None:
            report.skipped += 1
            return
        report.documents += known is None or known.source_id != self.job.id
        report.spans += sum(map(len, marked(admitted.record)))
        if entry.kept:
            self._kept.update(entry.kept)

    def _reject(self, entry: Entry, error: InputError) -> None:
        self.report.rejected.append(Rejection(entry.file, entry.line, str(error)))
