"""One person's work on a task: showing it to them, saving it and skipping it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.http import Http404
from django.utils import timezone
from msgspec.structs import replace

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.adjudicating import gold, reviews
from annotation.domain.annotating import marks, queue, rechecks, tasks, workspace
from annotation.domain.errors import Clash
from annotation.domain.quality import checks
from annotation.domain.text import segments
from annotation.models import Annotation, Task, User, prepared
from tagging.spans import Offsets, Span, clusters


class DocumentView(msgspec.Struct):
    id: str
    text: str
    group: str
    time: str | None


class AnnotationView(msgspec.Struct):
    """All that an annotator may see of a task: nothing of anyone else's work, and no gold."""

    id: int
    revision: int
    state: str
    project: str
    layer: str
    layer_version: int
    document: DocumentView
    tokens: list[Offsets]
    sentences: list[Offsets]
    spans: list[Span]
    suggestions: list[Span]
    dismissed: list[Span]
    note: str
    returned: str
    recheck: bool  # it is submitted, and is to be read and submitted again
    seconds: float


def own(user: User, pk: int) -> Annotation | None:
    for annotation in _own(user, pk):
        annotation.annotator = user
        return annotation
    return None


@prepared.select
def _own(user: User, pk: int) -> QuerySet[Annotation]:
    found = Annotation.objects.select_related("task__document", "task__layer")
    return found.filter(id=pk, annotator=user)


def view(annotation: Annotation) -> AnnotationView:
    task = annotation.task
    document, labels = task.document, task.layer.label_set
    spans, dismissed = labels.unpack(annotation.spans), labels.unpack(annotation.dismissed)
    found = segments.of_task(task)
    alias = checks.alias(task.layer, annotation.id)
    name, group = (alias, "") if alias else (document.external_id, document.group)
    time = document.time if checks.shows_dates(task.layer) else ""
    return AnnotationView(
        id=annotation.id,
        revision=annotation.revision,
        state=annotation.state,
        project=task.layer.project.slug,
        layer=task.layer.name,
        layer_version=task.layer.version,
        document=DocumentView(name, document.text, group, time or None),
        tokens=found.tokens,
        sentences=found.sentences,
        spans=spans,
        suggestions=_unanswered(_suggestions(annotation), spans, dismissed, task.layer.overlap),
        dismissed=dismissed,
        note=annotation.note,
        returned=annotation.returned,
        recheck=annotation.recheck > 0,
        seconds=annotation.seconds,
    )


def save(
    *,
    annotation: Annotation,
    revision: int,
    spans: Sequence[Span],
    submit: bool = False,
    seconds: float | None = None,
    note: str | None = None,
    dismissed: Sequence[Span] | None = None,
    offer_values: bool = False,
) -> None:
    """Replace the spans that `revision` had. Submitted work that is revised stays submitted."""
    task = annotation.task
    layer, labels = task.layer, task.layer.label_set
    before, checked_under = labels.unpack(annotation.spans), layer.version
    spans = marks.checked(task, spans, before=before)
    if offer_values:
        spans = workspace.with_offered_values(task, spans)
    was_submitted = annotation.state == Annotation.State.SUBMITTED
    submitted = submit or was_submitted
    changes: dict[str, Any] = {
        "spans": labels.pack(spans),
        "state": Annotation.State.SUBMITTED if submitted else Annotation.State.DRAFT,
        "note": annotation.note if note is None else note,
    }
    if dismissed is not None:
        changes["dismissed"] = labels.pack(
            span.bare() for span in dismissed if span.label in labels.by_name
        )
    with transaction.atomic():
        if submit and annotation.recheck:
            rechecks.finish(annotation)
        if not _write(annotation, revision, changes, seconds):
            return
        log(
            "annotation:submitted" if submitted else "draft:saved",
            by=annotation.annotator,
            layer=layer,
            task_id=task.id,
            added=labels.rows(sorted(set(spans) - set(before))),
            removed=labels.rows(sorted(set(before) - set(spans))),
        )
        if submitted:
            gold.refresh(layer, [task.id])
            if layer.version != checked_under:  # a merge or a new rule may not allow these spans
                marks.checked(task, spans, before=layer.label_set.spans(labels.rows(before)))
            if not annotation.hidden_check and (spans != before or not was_submitted):
                reviews.notice_change(task)
            if not annotation.hidden_check and (annotation.note or any(s.comment for s in spans)):
                Task.objects.filter(id=task.id).update(flagged=True)


@transaction.atomic
def skip(*, annotation: Annotation, reason: str = "", revision: int | None = None) -> None:
    """Give the task's place to someone else. The spans are kept, but count for nothing."""
    task, was_submitted = annotation.task, annotation.state == Annotation.State.SUBMITTED
    if annotation.recheck:
        rechecks.decline(annotation)
        if was_submitted:  # or else it has been sent back since, and is a draft like any other
            return
    changes = {"state": Annotation.State.SKIPPED, "note": reason}
    if _write(annotation, annotation.revision if revision is None else revision, changes):
        log("annotation:skipped", by=annotation.annotator, layer=task.layer, task_id=task.id)
        gold.refresh(task.layer, [task.id])
        if was_submitted and not annotation.hidden_check:
            reviews.notice_change(task)


def _write(
    annotation: Annotation, revision: int, changes: dict[str, Any], seconds: float | None = None
) -> bool:
    """Write on top of `revision`. False if a repeat of this request has done so already."""
    now = timezone.now()
    columns = changes | {"revision": revision + 1, "updated": now}
    if seconds is not None:
        columns["seconds"] = max(seconds, annotation.seconds)
    if changes["state"] == Annotation.State.SUBMITTED:
        columns |= {"submitted_at": annotation.submitted_at or now, "returned": ""}
    lease_end = queue.lease_end() if changes["state"] == Annotation.State.DRAFT else None
    if _overwrite(annotation.id, revision, lease_end, **columns):
        for name in (*changes, "revision"):
            setattr(annotation, name, columns[name])
        return True
    try:
        annotation.refresh_from_db(fields=[*changes, "revision", "spans", "dismissed", "returned"])
    except Annotation.DoesNotExist:  # its document has just been erased
        raise Http404 from None
    if all(getattr(annotation, name) == value for name, value in changes.items()):
        return False
    raise Clash(
        "This annotation has been changed elsewhere, such as in another tab.", view(annotation)
    )


@prepared.update
def _overwrite(
    pk: int, based_on: int, lease_end: datetime | None, **columns: Any
) -> prepared.Update:
    """A lease is renewed or ended here, but never taken."""
    renewed = None if lease_end is None else Case(When(leased_until__isnull=False, then=lease_end))
    row = Annotation.objects.filter(id=pk, revision=based_on)
    return row, columns | {"leased_until": renewed}


def _suggestions(annotation: Annotation) -> list[Span]:
    """A hidden check is aided just when the task that it went before would have been."""
    task = annotation.task
    unaided = not annotation.suggested if annotation.hidden_check else tasks.is_unaided(task)
    if unaided:
        return []
    found = records.suggestions_for(task.layer, [task.id]).get(task.id, [])
    labels = task.layer.label_set.by_name
    found = [span for span in found if span.label and not labels[span.label].retired]
    if not all(span.origin for span in found):  # a file's predictions do not name their source
        source = task.suggestions.select_related("tagger").latest("id").tagger.name
        found = [replace(span, origin=span.origin or source) for span in found]
    if found and not annotation.suggested and annotation.state == Annotation.State.DRAFT:
        Annotation.objects.filter(id=annotation.id).update(suggested=True)
    return found


def _unanswered(
    suggestions: list[Span], spans: list[Span], dismissed: list[Span], overlap: bool
) -> list[Span]:
    """The suggestions that the person has neither rejected nor marked over."""
    rejected = {span.bare() for span in dismissed}
    left = [span for span in suggestions if span.bare() not in rejected]
    if not (left and spans):
        return left
    if overlap:  # a mark around a suggestion, or inside it, is no answer to it
        ranges = {(span.start, span.end) for span in spans}
        return [span for span in left if (span.start, span.end) not in ranges]
    marked = set(spans)
    untouched = (group for group in clusters([*left, *spans]) if marked.isdisjoint(group))
    return [span for group in untouched for span in group]
