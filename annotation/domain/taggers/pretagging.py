"""Pre-tagging: storing a version's suggestions. Nothing here touches a person's work."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.background import fanning, jobs
from annotation.domain.taggers import training, versions
from annotation.domain.walking import id_chunks, in_chunks
from annotation.models import Annotation, Job, Layer, Suggestion, TaggerVersion, Task, User, bulk
from tagging.taggers import TAGGERS

HEAD = 5000  # tasks at the front of each batch's queue
PART = 500  # tasks that one worker takes at a time, with a fast tagger
UNFINISHED = [state for state in Task.State.values if state != Task.State.DONE]


def new_job(*, layer: Layer, tagger: str | None = None, by: User | None = None) -> Job:
    """`tagger` names a tagger or a version, which is put in use."""
    training.check_name(layer, tagger)
    return pretag.new(layer=layer, by=by, params={"tagger": tagger})


@jobs.job("Pre-tagging", queue=Job.Queue.TAGGERS)
def pretag(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    version = training.version_for(layer, job.params["tagger"], lambda _: progress(0), job.by)
    if not version.in_use:
        versions.use(version=version, by=job.by)
    unfinished = layer.tasks.filter(state__in=UNFINISHED)
    everything, total = unfinished.count(), lacking(version, unfinished).count()
    parts = (
        pretag_part.new(layer=layer, params={"version": version.id, "tasks": ids})
        for ids in _parts(version)
    )
    made: Counter[str] = Counter(documents=0, spans=0, withheld=0)
    with closing(fanning.results(job, parts)) as results:
        for result in results:
            made.update(result)
            progress(made["documents"] / max(total, made["documents"], 1))
    log("suggestions:made", by=job.by, project=layer.project, name=version.name, made=made)
    about = {"name": version.name, "tagger": version.tagger, "note": version.note}
    return about | made | {"skipped": everything - total}


@jobs.job("Pre-tagging", queue=Job.Queue.TAGGERS)
def pretag_part(job: Job, progress: jobs.Progress) -> jobs.Result:
    version = versions.of_layer(jobs.layer_of(job)).get(id=job.params["version"])
    return dict(suggest(version, job.params["tasks"], progress))


def suggest(
    version: TaggerVersion, task_ids: Collection[int], progress: jobs.Progress | None = None
) -> Counter[str]:
    """Give these tasks the version's suggestions in place of others'. Imported ones stay.

    A task that it learned from, and that has been opened again, gets none: they would be its gold.
    """
    layer, learned = version.layer, versions.learned_ids(version)
    made: Counter[str] = Counter()
    for read in records.chunks(layer, Task.objects.filter(id__in=task_ids), progress=progress):
        chunk = {pk: record for pk, record in read.items() if record.id not in learned}
        made.update(withheld=len(read) - len(chunk))
        if not chunk:
            continue
        found = dict(zip(chunk, versions.predict(version, list(chunk.values())), strict=True))
        common = {"tagger_id": version.id, "basis": _basis(layer)}
        packed = {pk: layer.label_set.pack(spans) for pk, spans in found.items()}
        with transaction.atomic():
            older = Suggestion.objects.filter(task_id__in=chunk)
            older.exclude(tagger__in=_imported(layer)).delete()
            standing = Task.objects.filter(id__in=chunk).order_by("id").values_list("id", flat=True)
            rows = [{"task_id": pk, "spans": packed[pk], **common} for pk in standing]
            bulk.insert(Suggestion, rows, skip_known=True)
        made.update(documents=len(found), spans=sum(map(len, found.values())))
    return made


def lacking(
    version: TaggerVersion, tasks: QuerySet[Task], *, spare_imported: bool = False
) -> QuerySet[Task]:
    """The tasks that would not be served with what this version makes of them now."""
    newer = Suggestion.objects.filter(task=OuterRef("task"), id__gt=OuterRef("id"))
    served = Suggestion.objects.filter(~Exists(newer), task=OuterRef("id"))
    good = Q(tagger=version, basis=_basis(version.layer))
    if spare_imported:
        good |= Q(tagger__in=_imported(version.layer))
    return tasks.filter(~Exists(served.filter(good)))


def head(layer: Layer, size: int) -> list[int]:
    """The tasks that people hold, and the next of each queue. Queues take turns."""
    held = Annotation.objects.filter(leased_until__isnull=False, task__layer=layer)
    ranked = [(-1, pk) for pk in held.values_list("task_id", flat=True)]
    for batch in layer.batches.filter(paused=False, suggestions=True):
        ranked += enumerate(batch.tasks.queued().values_list("id", flat=True)[:size])
    return list(dict.fromkeys(pk for _, pk in sorted(ranked)))


def in_parts(
    version: TaggerVersion, ids: Sequence[int], among: QuerySet[Task]
) -> Iterator[list[int]]:
    """Those of the ids that are among some tasks, in order, a few seconds' work at a time."""
    for some in in_chunks(ids, PART):
        wanted = set(among.filter(id__in=some).values_list("id", flat=True))
        yield from in_chunks((pk for pk in some if pk in wanted), _part_size(version))


def _parts(version: TaggerVersion) -> Iterator[list[int]]:
    """The head of the queue first."""
    first = head(version.layer, HEAD)
    among = lacking(version, Task.objects.exclude(state=Task.State.DONE))
    yield from in_parts(version, first, among)
    begun = set(first)
    for ids in id_chunks(version.layer.tasks.all(), 5000, by="document_id"):
        yield from in_parts(version, [pk for pk in ids if pk not in begun], among)


def _part_size(version: TaggerVersion) -> int:
    kind = TAGGERS[version.tagger]
    return 5 if kind.remote else 100 if kind.neural else PART


def _imported(layer: Layer) -> QuerySet[TaggerVersion]:
    return layer.taggers.filter(tagger=TaggerVersion.IMPORTED)


def _basis(layer: Layer) -> str:
    return f"{layer.version}.{layer.project.tokenization_id}"
