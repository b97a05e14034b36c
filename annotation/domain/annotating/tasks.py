"""Making and deleting tasks, and giving them what their batch asks for."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain.adjudicating import gold
from annotation.domain.annotating import ordering
from annotation.domain.annotating.shares import Share
from annotation.models import Action, Annotation, Batch, Decision, Document, Layer, Task, bulk
from tagging.splits import TEST

FEW_SPANS = 25_000  # of gold, which a few long documents have too


def task_row(batch: Batch, document_id: int, *, begun: bool = False) -> dict[str, object]:
    """The columns of a new task in a batch."""
    wanted = batch.annotators + Share.DOUBLED.includes(document_id, batch.doubled_share)
    return {
        "document_id": document_id,
        "layer_id": batch.layer_id,
        "batch_id": batch.id,
        "position": ordering.position(batch.order, document_id, begun=begun),
        "wanted": wanted,
        "places": wanted,
        "review": Share.REVIEWED.includes(document_id, batch.review_share),
    }


def ids_by_name(layer: Layer, names: list[str]) -> dict[str, int]:
    """The tasks of the documents that were imported with these ids."""
    documents = layer.project.documents.filter(external_id__in=names)
    tasks = Task.objects.filter(layer=layer, document__in=documents)
    return dict(tasks.values_list("document__external_id", "id"))


def is_unaided(task: Task) -> bool:
    """Test documents and a share of the rest get no suggestions, so the tagger can be judged."""
    return (
        task.document.split == TEST
        or not task.batch.suggestions
        or Share.BLIND.includes(task.document_id, task.layer.blind_share)
    )


@transaction.atomic
def conform(batch: Batch, chosen: QuerySet[Task], columns: Collection[str]) -> None:
    """Set these columns as a new task has them, on the tasks that still wait for annotators."""
    waiting = chosen.filter(state=Task.State.OPEN).order_by("id")
    documents = dict(waiting.select_for_update(no_key=True).values_list("id", "document_id"))
    work = Annotation.objects.filter(task_id__in=documents)
    touched = set(work.values_list("task_id", flat=True))
    rows = {pk: task_row(batch, each, begun=pk in touched) for pk, each in documents.items()}
    bulk.update(Task, {pk: {name: row[name] for name in columns} for pk, row in rows.items()})
    # A task that nobody has touched is now as good as new, which spares reading its text.
    if touched:
        gold.refresh(batch.layer, touched)


def delete_tasks(ids: Collection[int]) -> None:
    """With all the work on them. The caller has locked them."""
    Decision.objects.filter(task_id__in=ids).delete()
    Annotation.objects.filter(task_id__in=ids).delete()
    # A step that began here may have decided alike conflicts elsewhere, and must stay for those.
    elsewhere = Exists(Decision.objects.filter(action=OuterRef("id")))
    Action.objects.filter(elsewhere, task_id__in=ids).update(task=None, data={})
    _delete(Task.objects.filter(id__in=ids))


def delete_documents(ids: Collection[int]) -> None:
    """Once their tasks are gone."""
    _delete(Document.objects.filter(id__in=ids))


def _delete(rows: QuerySet[Task] | QuerySet[Document]) -> None:
    list(rows.select_for_update().values_list("id"))  # so that nothing new comes to refer to them
    rows.only("id").delete()
