"""Exporting a layer. The formats verify what they write, and list what they cannot express."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from django.conf import settings
from django.db.models import QuerySet
from msgspec.structs import replace

from annotation.domain import jobs, proposals, records
from annotation.domain.actions import log
from annotation.domain.records import Part
from annotation.models import Annotation, Job, Layer, Task, User
from tagging import formats
from tagging.errors import InputError
from tagging.records import Record


class ExportOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    format: str = "conll"
    layer: str | None = None
    split: str | None = None
    source: str = "gold"  # or "proposal", "suggestions", "annotator:NAME"
    scheme: str = "bio"
    overlaps: str = "reject"
    unknown: str | None = None
    tokenizer: str | None = None
    subwords: str = "first"

    def __post_init__(self) -> None:
        self.writing()
        if self.source not in ("gold", "proposal", "suggestions") and not self.annotator:
            raise InputError(
                f"“{self.source}” is no source. Use gold, proposal, suggestions or annotator:NAME."
            )

    @property
    def annotator(self) -> str:
        kind, _, name = self.source.partition(":")
        return name if kind == "annotator" else ""

    def writing(self, labels: tuple[str, ...] = ()) -> formats.WriteOptions:
        policies = (self.scheme, self.overlaps, self.unknown, self.tokenizer, self.subwords)
        return formats.WriteOptions(self.format, *policies, labels)


def new_job(
    *, layer: Layer, options: ExportOptions, target: Path | None = None, by: User | None = None
) -> Job:
    """A job that writes to `target` or, without one, to a file that `file_of` finds."""
    if options.annotator:
        theirs = Annotation.objects.filter(annotator__username=options.annotator)
        if not theirs.filter(task__layer=layer).exists():
            raise InputError(f"“{options.annotator}” has annotated nothing in this layer.")
    params = {"options": msgspec.to_builtins(options), "target": str(target or "")}
    return export_layer.new(layer=layer, by=by, params=params)


def file_of(job: Job) -> Path:
    assert job.layer is not None
    options = msgspec.convert(job.params["options"], ExportOptions)
    stem = "-".join(filter(None, [job.layer.project.slug, job.layer.name, options.split]))
    name = stem + formats.FORMATS[options.format].extension
    return Path(settings.HOME, "exports", str(job.id), name)


@jobs.job("Export")
def export_layer(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = job.layer
    assert layer is not None
    options = msgspec.convert(job.params["options"], ExportOptions)
    target = Path(job.params["target"] or file_of(job))
    labels = tuple(label.name for label in layer.label_set.current)
    written = formats.write(selected(layer, options, progress), target, options.writing(labels))
    log("layer:exported", by=job.by, project=layer.project, job=job.id, **job.params["options"])
    result: jobs.Result = msgspec.to_builtins(written)
    return result | {"source": options.source, "format": options.format}


def tasks_of(layer: Layer, options: ExportOptions) -> QuerySet[Task]:
    tasks = layer.tasks.all()
    return tasks.filter(document__split=options.split) if options.split else tasks


def selected(
    layer: Layer, options: ExportOptions, progress: jobs.Progress | None = None
) -> Iterator[Record]:
    """The records to write, each with the spans that the source names."""
    holds = formats.FORMATS[options.format].module.Writer.holds
    parts = Part.TOKENS
    if "annotations" in holds or options.annotator or options.source == "proposal":
        parts |= Part.WORK
    if "suggestions" in holds or options.source == "suggestions":
        parts |= Part.SUGGESTIONS
    for chunk in records.chunks(layer, tasks_of(layer, options), parts, progress):
        if options.source == "gold":
            yield from chunk.values()
            continue
        guesses = proposals.best_guesses(layer, chunk) if options.source == "proposal" else {}
        for task_id, record in chunk.items():
            own = [work for work in record.submitted() if work.annotator == options.annotator]
            if options.annotator:
                spans, unasked = (own[0].spans, own[0].unasked) if own else (None, ())
            elif options.source == "proposal":
                spans, unasked = guesses.get(task_id), record.unasked
            else:
                spans, unasked = record.suggestions, ()
            yield replace(
                record, spans=spans, unasked=unasked, derived=False, annotations=[], decisions=[]
            )
