"""All that a layer knows of one document, for an adjudicator. Looking at it changes nothing."""

from datetime import datetime
from typing import Any

import msgspec

from annotation.domain.adjudicating import gold, reviews, trail
from annotation.domain.text import segments
from annotation.models import Task
from annotation.models.snapshot import snapshot
from tagging.gold import Basis
from tagging.spans import Offsets, Span


class Origin(msgspec.Struct):
    """A gold span, and how it came to be."""

    span: Span
    basis: Basis
    annotators: list[str]  # who marked it so
    by: str | None = None  # who decided it, and then why and when
    reason: str = ""
    time: datetime | None = None


class AnnotatorLayer(msgspec.Struct):
    id: int
    annotator: str
    state: str
    spans: list[Span]
    note: str
    returned: str
    seconds: float
    check: bool  # a hidden check, which counts for nothing in the gold


class OpenConflict(msgspec.Struct):
    id: int
    start: int
    end: int
    kind: str


class Relative(msgspec.Struct):
    """An earlier or a later version of the document, with its task in this layer if it has one."""

    document: str
    task: int | None


class Dossier(msgspec.Struct):
    id: int
    state: str
    flagged: bool
    wanted: int
    revision: int
    next_review: int | None
    document: str
    text: str
    group: str
    time: str | None
    split: str
    meta: dict[str, Any]
    predecessor: Relative | None
    successors: list[Relative]
    tokens: list[Offsets]
    sentences: list[Offsets]
    gold: list[Origin]
    annotations: list[AnnotatorLayer]
    conflicts: list[OpenConflict]
    history: list[trail.Event]


def of(task: Task) -> Dossier:
    document = task.document
    found = segments.of_task(task)
    with snapshot():
        task.refresh_from_db(fields=["state", "flagged"])
        work = _work(task)
        disputed = task.conflicts.filter(open=True).order_by("start")
        before = [document.predecessor] if document.predecessor else []
        later = list(document.successors.order_by("id"))
        theirs = task.layer.tasks.filter(document__in=[*before, *later])
        task_of = dict(theirs.values_list("document_id", "id"))
        relatives = [Relative(each.external_id, task_of.get(each.id)) for each in before + later]
        return Dossier(
            id=task.id,
            state=task.state,
            flagged=task.flagged,
            wanted=task.wanted,
            revision=reviews.revision_of(task),
            next_review=reviews.after(task),
            document=document.external_id,
            text=document.text,
            group=document.group,
            time=document.time or None,
            split=document.split,
            meta=msgspec.json.decode(document.meta),
            predecessor=relatives[0] if before else None,
            successors=relatives[len(before) :],
            tokens=found.tokens,
            sentences=found.sentences,
            gold=_origins(task, work),
            annotations=work,
            conflicts=[
                OpenConflict(*row) for row in disputed.values_list("id", "start", "end", "kind")
            ],
            history=trail.of_task(task),
        )


def _work(task: Task) -> list[AnnotatorLayer]:
    unpack = task.layer.label_set.unpack
    touched = task.annotations.filter(revision__gt=0).select_related("annotator").order_by("id")
    return [
        AnnotatorLayer(
            id=each.id,
            annotator=each.annotator.username,
            state=each.state,
            spans=unpack(each.spans),
            note=each.note,
            returned=each.returned,
            seconds=each.seconds,
            check=each.hidden_check,
        )
        for each in touched
    ]


def _origins(task: Task, work: list[AnnotatorLayer]) -> list[Origin]:
    marks = {
        each.annotator: {span.bare() for span in each.spans}
        for each in work
        if each.state == "submitted" and not each.check
    }
    standing = task.decisions.filter(undone=False).order_by("id")
    decided = {
        span: how
        for packed, *how in standing.values_list("spans", "by__username", "reason", "created")
        for span in task.layer.label_set.unpack(packed)
    }
    return [
        Origin(
            span,
            basis,
            [name for name, spans in marks.items() if span in spans],
            *(decided.get(span, ()) if basis in (Basis.DECIDED, Basis.BULK) else ()),
        )
        for span, basis in gold.of_tasks(task.layer, [task.id])[task.id].items()
    ]
