"""Correcting one document's tokens and sentences, and bringing token tags up to new tokens."""

from collections.abc import Collection
from typing import Literal

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import asdict

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence, gold, steps
from annotation.domain.background import jobs
from annotation.domain.text import retokenizing, segments
from annotation.domain.walking import text_chunks
from annotation.models import Document, Job, Layer, Segmentation, Task, User
from annotation.models.packing import to_json
from tagging.alignment import TokenIndex
from tagging.errors import InputError
from tagging.gold import Change
from tagging.text import edits
from tagging.text.segmentation import Segments


class TokenEdit(msgspec.Struct, frozen=True):
    edit: Literal["split-token", "join-tokens", "split-sentence", "join-sentences"]
    at: int  # the offset of the cut, or of the later token's start


def segments_of(document: Document) -> Segments:
    """Under the project's present version, whichever its tasks keep."""
    source = segments.Source(document.text, document.supplied)
    return segments.of_documents(document.project.tokenization, {document.id: source})[document.id]


@transaction.atomic
def correct(*, document: Document, edit: TokenEdit, by: User | None = None) -> Segments:
    """Change the document's segments under the present version. No span moves."""
    evidence.lock(list(document.tasks.values_list("id", flat=True)))
    Document.objects.select_for_update(no_key=True).only("id").get(id=document.id)
    version, before = document.project.tokenization, segments_of(document)
    match edit.edit:
        case "split-token":
            after = edits.split_token(version.segmenter, document.text, before, edit.at)
        case "join-tokens":
            after = edits.join_tokens(version.segmenter, document.text, before, edit.at)
        case "split-sentence":
            after = edits.split_sentence(before, edit.at)
        case "join-sentences":
            after = edits.join_sentences(before, edit.at)
    Segmentation.objects.update_or_create(
        document=document,
        tokenization=version,
        defaults={"segments": to_json(after), "edited": True},
    )
    for task in document.tasks.select_related("layer"):
        if task.tokenization_id == version.id and after.tokens != before.tokens:
            if task.state in (Task.State.OPEN, Task.State.DISPUTED):
                raise InputError(
                    f"People are still tagging these tokens in “{task.layer.name}”. "
                    "Change them once that task is finished."
                )
            _review_tags(task.layer, [task.id], by)
        log(retokenizing.CORRECTED, by=by, layer=task.layer, task_id=task.id, **asdict(edit))
    return after


def left_behind(layer: Layer) -> QuerySet[Task]:
    """A token layer's finished tasks that still have the tokens of an earlier version."""
    finished = layer.tasks.filter(state__in=[Task.State.DONE, Task.State.REVIEW])
    return finished.filter(tokenization__isnull=False).exclude(
        tokenization=layer.project.tokenization_id
    )


@jobs.job("Moving tags to the present tokens")
def look_again(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    moved = reviewed = 0
    for ids in text_chunks(left_behind(layer), "document__text", progress=progress, size=50):
        with transaction.atomic():
            evidence.lock(ids)  # one that was sent back meanwhile keeps the tokens of its draft
            still = list(left_behind(layer).filter(id__in=ids).values_list("id", flat=True))
            moved += Task.objects.filter(id__in=still).update(
                tokenization=layer.project.tokenization
            )
            reviewed += _review_tags(layer, still, job.by)
    return {"documents": moved, "to_review": reviewed}


def _review_tags(layer: Layer, task_ids: Collection[int], by: User | None) -> int:
    """Take gold tags off what is no longer one token, and ask an adjudicator to tag it anew."""
    settled, changes = gold.of_tasks(layer, task_ids), {}
    for pk, record in records.load(layer, task_ids).items():
        record = msgspec.structs.replace(record, spans=list(settled[pk]))
        fallen = retokenizing.misfits(record, TokenIndex(record.tokens or ()))
        if found := [Change(old=[span], new=[]) for span in fallen]:
            changes[pk] = found
    if changes:
        Task.objects.filter(id__in=changes).update(review=True)
        steps.make(layer=layer, changes=changes, by=by, reason="The tokens here have changed.")
    return len(changes)
