"""Tasks as Records, for exports, metrics and taggers."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Flag, auto
from typing import Any

import msgspec
from django.db.models import QuerySet
from msgspec.structs import asdict, replace

from annotation.domain.adjudicating import evidence, gold
from annotation.domain.background.jobs import Progress
from annotation.domain.text import segments
from annotation.domain.walking import text_chunks
from annotation.models import Annotation, Layer, Suggestion, Task, Tokenization, prepared
from annotation.models.snapshot import snapshot
from tagging.records import Record, Work
from tagging.spans import Span

_COLUMNS = (
    *("id", "state", "wanted", "imported", "base_version", "unasked", "tokenization_id"),
    *("review", "flagged", "document__predecessor__external_id"),
    *("document_id", "document__external_id", "document__text", "document__supplied"),
    *("document__group", "document__time", "document__split", "document__meta"),
)


class Part(Flag):
    """What to load beside each document and, where its task is finished, its gold."""

    GOLD = 0
    TOKENS = auto()
    WORK = auto()  # annotations and decisions
    SUGGESTIONS = auto()
    ALL = TOKENS | WORK | SUGGESTIONS


def stream(
    layer: Layer,
    tasks: QuerySet[Task] | None = None,
    parts: Part = Part.TOKENS,
    progress: Progress | None = None,
) -> Iterator[tuple[int, Record]]:
    """Each task's id and record, in the order of import and in bounded memory."""
    for chunk in chunks(layer, tasks, parts, progress):
        yield from chunk.items()


def chunks(
    layer: Layer,
    tasks: QuerySet[Task] | None = None,
    parts: Part = Part.TOKENS,
    progress: Progress | None = None,
) -> Iterator[dict[int, Record]]:
    tasks = layer.tasks.all() if tasks is None else tasks
    for ids in text_chunks(tasks, "document__text", by="document_id", progress=progress):
        yield load(layer, ids, parts)


def load(layer: Layer, task_ids: Collection[int], parts: Part = Part.TOKENS) -> dict[int, Record]:
    """The records of these tasks, by task id."""
    with snapshot():
        layer.forget_labels()
        tasks = Task.objects.filter(id__in=task_ids).order_by("document_id")
        rows = list(tasks.values_list(*_COLUMNS, named=True))
        with_gold = [row.id for row in rows if row.imported or row.state == Task.State.DONE]
        settled = gold.of_tasks(layer, with_gold)
        # Which labels gold from annotators speaks of is written on their annotations.
        annotated = [row.id for row in rows if Part.WORK in parts or not row.imported]
        work = work_on(layer, annotated, with_spans=Part.WORK in parts)
        rulings = evidence.rulings_of(layer, task_ids) if Part.WORK in parts else {}
        suggested = suggestions_for(layer, task_ids) if Part.SUGGESTIONS in parts else {}
    segmented = _segments(layer, rows) if Part.TOKENS in parts else {}
    records = {}
    for row in rows:
        done = row.state == Task.State.DONE
        record = Record(
            id=row.document__external_id,
            text=row.document__text,
            group=row.document__group,
            time=row.document__time or None,
            split=row.document__split,
            predecessor=row.document__predecessor__external_id or "",
            meta=msgspec.json.decode(row.document__meta),
            **segmented.get(row.id, {}),
            token_tags=layer.token_tags,
            spans=list(settled[row.id]) if done else None,
            derived=done and not row.imported,
            wanted=row.wanted,
            review=row.review,
            unreviewed=list(settled[row.id]) if row.imported and not done else None,
            flagged=row.flagged,
            annotations=work[row.id],
            decisions=rulings.get(row.id, []),
            suggestions=suggested.get(row.id),
        )
        if (done or row.imported) and (unasked := _unasked(layer, row, record)):
            record = replace(record, unasked=unasked)
        if Part.WORK not in parts and record.annotations:
            record = replace(record, annotations=[])
        records[row.id] = record
    return records


def work_on(
    layer: Layer, task_ids: Collection[int], *, with_spans: bool = True
) -> dict[int, list[Work]]:
    """Each task's annotations, but for drafts that were never touched."""
    labels = layer.label_set
    rows = Annotation.objects.filter(task_id__in=task_ids, revision__gt=0).order_by("id")
    work = defaultdict(list)
    for row in rows.values_list(
        *("task_id", "annotator__username", "spans", "state", "note", "seconds", "hidden_check"),
        *("version", "imported", "unasked", "suggested", "dismissed", "returned"),
        named=True,
    ):
        unasked = labels.unasked(row.version, imported=row.imported, listed=row.unasked)
        work[row.task_id].append(
            Work(
                annotator=row.annotator__username,
                spans=labels.unpack(row.spans) if with_spans else [],
                state=row.state,
                note=row.note,
                seconds=row.seconds,
                check=row.hidden_check,
                unasked=tuple(sorted(unasked)),
                suggested=row.suggested,
                dismissed=labels.unpack(row.dismissed) if row.dismissed != "[]" else [],
                returned=row.returned,
            )
        )
    return work


def suggestions_for(layer: Layer, task_ids: Collection[int]) -> dict[int, list[Span]]:
    """Each task's newest suggestions, where it has any."""
    newest = dict(_suggested(task_ids))
    return {pk: layer.label_set.unpack(spans) for pk, spans in newest.items()}


@prepared.select
def _suggested(task_ids: Collection[int]) -> QuerySet[Suggestion, tuple[int, str]]:
    rows = Suggestion.objects.filter(task_id__in=task_ids).order_by("id")
    return rows.values_list("task_id", "spans")


def _unasked(layer: Layer, row: Any, record: Record) -> tuple[str, ...]:
    """The labels that nobody has looked for in a finished task."""
    imported = bool(row.imported)
    names = layer.label_set.unasked(row.base_version, imported=imported, listed=row.unasked)
    for work in () if imported else record.submitted():
        names = tuple(name for name in names if name in work.unasked)
    return tuple(sorted(names))


def _segments(layer: Layer, rows: list[Any]) -> dict[int, dict[str, Any]]:
    """The fields of each task's record that its tokenization gives."""
    found = {}
    for pinned in {row.tokenization_id for row in rows}:
        tokenization = Tokenization.objects.get(id=pinned) if pinned else layer.project.tokenization
        alike = [row for row in rows if row.tokenization_id == pinned]
        sources = {
            row.document_id: segments.Source(row.document__text, row.document__supplied)
            for row in alike
        }
        by_document = segments.of_documents(tokenization, sources)
        for row in alike:
            each = by_document[row.document_id]
            steps = tuple(tokenization.normalization.steps) if each.forms else ()
            found[row.id] = asdict(each) | {"normalization": steps}
    return found
