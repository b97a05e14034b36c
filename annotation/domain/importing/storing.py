"""Writing admitted records, a table at a time."""

from collections.abc import Sequence
from typing import Any

import msgspec

from annotation.domain.adjudicating import evidence, gold, reviews
from annotation.domain.adjudicating.evidence import Evidence
from annotation.domain.annotating import tasks
from annotation.domain.identity import people
from annotation.domain.importing import novelty
from annotation.domain.importing.admission import (
    Admitted,
    KnownTask,
    people_in,
    tokenization_for_tags,
)
from annotation.domain.setup import layers
from annotation.domain.text import segments
from annotation.models import (
    Addition,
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
from tagging.records import Record


def store(layer: Layer, admitted: Sequence[Admitted], job: Job) -> None:
    names = dict.fromkeys(name for each in admitted for name in people_in(each.record))
    users = {name: user.id for name, user in people.named(names).items()}
    _store_documents(layer, admitted, job)
    new = _store_tasks(layer, [each for each in admitted if each.task is None], users)
    changed = _change_tasks(layer, [each for each in admitted if each.task])
    # Work that comes with its own decisions has been adjudicated already.
    late = (each for each in admitted if each.task and each.record.submitted())
    reviews.notice_changes(layer, [each.task_id for each in late if not each.record.decisions])
    _store_work(layer, admitted, users)
    _store_suggestions(layer, admitted, job)
    known = [each for each in admitted if each.known]
    before_meta = _join_meta(layer, known)
    if job.id:
        _note_additions(known, users, before_meta, job)
    if layer.token_tags:
        unpinned = Task.objects.filter(id__in=[*new, *changed], tokenization=None)
        unpinned.update(tokenization=tokenization_for_tags(layer))
    if new:
        gold.store_outcomes(layer, new)
    if changed:
        gold.refresh(layer, changed)


def suggester_name(job: Job) -> str:
    """What the predictions of one import are known as, among the layer's taggers."""
    return f"import-{job.id}"


def _has_gold(record: Record) -> bool:
    return record.spans is not None and not record.derived


def _has_work(record: Record) -> bool:
    return bool(_has_gold(record) or record.annotations or record.decisions or record.suggestions)


def _store_documents(layer: Layer, admitted: Sequence[Admitted], job: Job) -> None:
    new = [each.record for each in admitted if each.known is None]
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
        for record in new
    ]
    ids = iter(bulk.insert_with_ids(Document, rows))
    for each in admitted:
        each.document_id = each.known.id if each.known else next(ids)
    follows = {each.document_id: each.record.predecessor for each in admitted if not each.known}
    earlier = layer.project.documents.filter(external_id__in=set(follows.values()) - {""})
    found = dict(earlier.values_list("external_id", "id"))
    links = {pk: {"predecessor_id": found[name]} for pk, name in follows.items() if name in found}
    bulk.update(Document, links)


def _store_tasks(
    layer: Layer, admitted: Sequence[Admitted], users: dict[str, int]
) -> dict[int, Evidence]:
    """Gives the evidence of those that come with any, which need not be read back."""
    batch = layers.main_batch(layer)
    blank = {"imported": "", "base_version": 0, "unasked": ""}
    untouched = blank | gold.counters(Evidence("", wanted=1, review=False, imported=None), 0)
    rows: list[dict[str, Any]] = []
    found = {}
    for each in admitted:
        record = each.record
        row: dict[str, Any] = untouched | tasks.task_row(batch, each.document_id)
        row["flagged"] = record.flagged
        if record.wanted > 1 or record.derived or record.review:
            row["wanted"] = row["places"] = record.wanted
        if record.spans is not None:
            row |= _gold_columns(layer, record)
        elif record.review:
            row["review"] = True
        if _has_work(record):
            found[len(rows)] = known = Evidence(
                record.text,
                row["wanted"],
                row["review"],
                record.spans if _has_gold(record) else None,
                {str(users[work.annotator]): work.spans for work in record.submitted()},
                rulings=record.decisions,
            )
            row |= gold.counters(known, len(known.outcome().disputes))
        rows.append(row)
    ids = bulk.insert_with_ids(Task, rows)
    for each, pk in zip(admitted, ids, strict=True):
        each.task_id = pk
    return {ids[at]: known for at, known in found.items()}


def _change_tasks(layer: Layer, admitted: Sequence[Admitted]) -> list[int]:
    for each in admitted:
        assert each.task is not None
        each.task_id = each.task.id
    given = [each for each in admitted if _has_gold(each.record)]
    bulk.update(Task, {each.task_id: _gold_columns(layer, each.record) for each in given})
    return [each.task_id for each in admitted if _has_work(each.record)]


def _gold_columns(layer: Layer, record: Record) -> dict[str, Any]:
    labels = layer.label_set
    return {
        "imported": "" if record.derived else labels.pack(record.spans or ()),
        "base_version": layer.version,
        "unasked": labels.pack_names(record.unasked),
        "review": record.review,
    }


def _store_work(layer: Layer, admitted: Sequence[Admitted], users: dict[str, int]) -> None:
    labels = layer.label_set
    work = [(each.task_id, one) for each in admitted for one in each.record.annotations]
    # A draft that was leased and never touched gives way to the same person's work from a file.
    untouched = Annotation.objects.filter(
        task_id__in=[each.task_id for each in admitted if each.task], revision=0
    )
    arriving = {(pk, users[one.annotator]) for pk, one in work}
    found = untouched.values_list("id", "task_id", "annotator_id")
    bulk.delete(Annotation, [pk for pk, *whose in found if tuple(whose) in arriving])
    annotations = [
        {
            "task_id": pk,
            "annotator_id": users[one.annotator],
            "state": one.state,
            "spans": labels.pack(one.spans),
            "dismissed": labels.pack(one.dismissed),
            "revision": 1,
            "seconds": one.seconds,
            "note": one.note,
            "returned": one.returned,
            "version": layer.version,
            "suggested": one.suggested,
            "imported": True,
            "unasked": labels.pack_names(one.unasked),
            "hidden_check": one.check,
        }
        for pk, one in work
    ]
    bulk.insert(Annotation, annotations)
    decisions = [
        evidence.decision_row(layer, each.task_id, ruling) | {"by_id": users.get(ruling.by)}
        for each in admitted
        for ruling in each.record.decisions
    ]
    bulk.insert(Decision, decisions)


def _store_suggestions(layer: Layer, admitted: Sequence[Admitted], job: Job) -> None:
    found = {
        each.task_id: layer.label_set.pack(each.record.suggestions)
        for each in admitted
        if each.record.suggestions is not None
    }
    if not found:
        return
    source, _ = layer.taggers.get_or_create(name=suggester_name(job), tagger=TaggerVersion.IMPORTED)
    source.suggestions.filter(task_id__in=found).delete()
    rows = [{"task_id": pk, "tagger_id": source.id, "spans": spans} for pk, spans in found.items()]
    bulk.insert(Suggestion, rows)


def _join_meta(layer: Layer, admitted: Sequence[Admitted]) -> dict[int, str]:
    """Gives the metadata that each changed document had."""
    before, rows = {}, {}
    for each in admitted:
        if each.known and each.record.meta:
            stored = msgspec.json.decode(each.known.meta)
            if (joined := novelty.joined_meta(stored, each.record, layer.name)) != stored:
                before[each.document_id] = each.known.meta
                rows[each.document_id] = {"meta": to_json(joined)}
    bulk.update(Document, rows)
    return before


def _note_additions(
    admitted: Sequence[Admitted], users: dict[str, int], before_meta: dict[int, str], job: Job
) -> None:
    rows = []
    for each in admitted:
        task, record = each.task, each.record
        replaced = _gold_fields(task) if task and _has_gold(record) else None
        rows.append(
            {
                "job_id": job.id,
                "task_id": each.task_id,
                "made_task": task is None,
                "annotators": " ".join(str(users[work.annotator]) for work in record.annotations),
                "decisions": bool(record.decisions),
                "before_gold": to_json(replaced) if replaced else "",
                "before_meta": before_meta.get(each.document_id, ""),
            }
        )
    bulk.insert(Addition, rows)


def _gold_fields(task: KnownTask) -> dict[str, Any]:
    return {name: getattr(task, name) for name in ("imported", "base_version", "unasked", "review")}
