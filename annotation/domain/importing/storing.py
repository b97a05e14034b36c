"""Writing admitted records, a table at a time."""

from collections.abc import Sequence

from annotation.domain import evidence, gold, layers, people, segments, tasks
from annotation.domain.importing.admission import Admitted, marked, tokenization_for_tags
from annotation.models import (
    Annotation,
    Decision,
    Document,
    Job,
    Layer,
    Suggestion,
    TaggerVersion,
    Task,
    bulk,
)
from annotation.models.packing import to_json


def store(layer: Layer, admitted: Sequence[Admitted], job: Job) -> None:
    _store_documents(layer, [each for each in admitted if each.document_id is None], job)
    _store_tasks(layer, [each for each in admitted if each.task_id is None])
    worked = [each.task_id or 0 for each in admitted if _has_work(each)]
    _store_gold(layer, admitted)
    _store_work(layer, admitted)
    _store_suggestions(layer, admitted)
    if layer.token_tags:
        unpinned = Task.objects.filter(id__in=worked, tokenization=None)
        unpinned.update(tokenization=tokenization_for_tags(layer))
    if worked:
        gold.refresh(layer, worked)


def _has_work(admitted: Admitted) -> bool:
    record = admitted.record
    return bool(record.decisions) or next(marked(record), None) is not None


def _store_documents(layer: Layer, admitted: Sequence[Admitted], job: Job) -> None:
    rows = [
        {
            "project_id": layer.project_id,
            "external_id": record.id,
            "text": record.text,
            "group": record.group,
            "time": record.time or "",
            "split": record.split,
            "meta": to_json(record.meta),
            "supplied": segments.pack_supplied(record),
            "source_id": job.id,
        }
        for record in (each.record for each in admitted)
    ]
    for each, pk in zip(admitted, bulk.insert_with_ids(Document, rows), strict=True):
        each.document_id = pk


def _store_tasks(layer: Layer, admitted: Sequence[Admitted]) -> None:
    batch = layers.main_batch(layer)
    rows = [tasks.task_row(batch, each.document_id or 0) for each in admitted]
    for row, each in zip(rows, admitted, strict=True):
        record = each.record
        if record.wanted > 1 or record.derived:
            row["wanted"] = row["places"] = record.wanted
        if record.spans is not None:
            row["review"] = False
    for each, pk in zip(admitted, bulk.insert_with_ids(Task, rows), strict=True):
        each.task_id = pk


def _store_gold(layer: Layer, admitted: Sequence[Admitted]) -> None:
    labels = layer.label_set
    rows = {
        each.task_id or 0: {
            "imported": labels.pack(each.record.spans),
            "base_version": layer.version,
            "unasked": labels.pack_names(each.record.unasked),
            "review": False,
        }
        for each in admitted
        if each.record.spans is not None and not each.record.derived
    }
    bulk.update(Task, rows)


def _store_work(layer: Layer, admitted: Sequence[Admitted]) -> None:
    labels = layer.label_set
    work = [(each.task_id or 0, work) for each in admitted for work in each.record.annotations]
    rulings = [(each.task_id or 0, ruling) for each in admitted for ruling in each.record.decisions]
    names = [one.annotator for _, one in work] + [ruling.by for _, ruling in rulings if ruling.by]
    users = {name: user.id for name, user in people.named(dict.fromkeys(names)).items()}
    # A draft that was leased and never touched gives way to the same person's work from a file.
    untouched = Annotation.objects.filter(task_id__in={pk for pk, _ in work}, revision=0)
    arriving = {(pk, users[one.annotator]) for pk, one in work}
    found = untouched.values_list("id", "task_id", "annotator_id")
    bulk.delete(Annotation, [pk for pk, *whose in found if tuple(whose) in arriving])
    annotations = [
        {
            "task_id": pk,
            "annotator_id": users[one.annotator],
            "state": one.state,
            "spans": labels.pack(one.spans),
            "revision": 1,
            "seconds": one.seconds,
            "note": one.note,
            "version": layer.version,
            "imported": True,
            "unasked": labels.pack_names(one.unasked),
            "hidden_check": one.check,
        }
        for pk, one in work
    ]
    bulk.insert(Annotation, annotations)
    decisions = [
        evidence.decision_row(layer, pk, ruling) | {"by_id": users.get(ruling.by)}
        for pk, ruling in rulings
    ]
    bulk.insert(Decision, decisions)


def _store_suggestions(layer: Layer, admitted: Sequence[Admitted]) -> None:
    found = {
        each.task_id or 0: each.record.suggestions
        for each in admitted
        if each.record.suggestions is not None
    }
    if not found:
        return
    source, _ = layer.taggers.get_or_create(
        name=TaggerVersion.IMPORTED, tagger=TaggerVersion.IMPORTED
    )
    source.suggestions.filter(task_id__in=found).delete()
    rows = [
        {"task_id": pk, "tagger_id": source.id, "spans": layer.label_set.pack(spans)}
        for pk, spans in found.items()
    ]
    bulk.insert(Suggestion, rows)
