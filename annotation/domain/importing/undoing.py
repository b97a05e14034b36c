"""Taking an import out again, as long as nothing rests on it."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence, gold
from annotation.domain.annotating.tasks import delete_documents, delete_tasks
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.exporting import splits
from annotation.domain.importing.storing import suggester_name
from annotation.domain.setup import label_uses, projects
from annotation.models import (
    Action,
    Addition,
    Annotation,
    Decision,
    Document,
    Job,
    Layer,
    Task,
    User,
    bulk,
)

CHUNK = 200


def new_job(*, imported: Job, by: User | None = None) -> Job:
    """A job that undoes an import. It is refused here and now if it would lose anyone's work."""
    if imported.active:
        raise Clash("This import is still running. Cancel it first.")
    if imported.params.get("undone") or imported.params["options"].get("dry_run"):
        raise Clash("Nothing of this import is stored.")
    _check_unused(imported, Task.objects.filter(document__source=imported), own=True)
    _check_unused(imported, Task.objects.filter(additions__job=imported), own=False)
    return undo_import.new(project=imported.project, by=by, params={"import": imported.id})


@jobs.job("Undo")
def undo_import(job: Job, progress: jobs.Progress) -> jobs.Result:
    imported = Job.objects.defer("result").get(id=job.params["import"])
    project = jobs.project_of(imported)
    additions = imported.additions.exclude(task__document__source=imported)
    documents = imported.documents.all()
    total, done = additions.count() + documents.count(), 0
    for step, rows in ((_take_back, additions), (_remove, documents)):
        left = rows.order_by("-id").values_list("id", flat=True)  # the last change goes first
        while ids := list(left[:CHUNK]):
            step(imported, ids)
            done += len(ids)
            progress(done / total)
    with transaction.atomic():
        for layer in project.layers.all():
            layer.taggers.filter(name=suggester_name(imported)).delete()
            unused = label_uses.unused(layer, imported.params.get("labels", []))
            layer.labels.filter(id__in=unused).delete()
            log("import:undone", by=job.by, layer=layer, job=imported.id)
        splits.forget_edges(project)
        jobs.note(imported, undone=True)
        return jobs.conclude(job, {"import": imported.id})


def _check_unused(imported: Job, tasks: QuerySet[Task], *, own: bool) -> None:
    """`own` says that the import made the tasks' documents, so nothing can be older than it."""
    since = imported.started or imported.created
    later = Addition.objects.filter(task__in=tasks).exclude(job=imported)
    if other := (later if own else later.filter(job__gt=imported.id)).first():
        raise Clash(
            f"Import {other.job_id} has since added to “{other.task.document.external_id}”. "
            "Undo that one first."
        )
    saved = Q(revision__gt=1) | Q(revision=1, imported=False)
    for work in (
        Annotation.objects.filter(saved, task__in=tasks, updated__gte=since),
        Decision.objects.filter(task__in=tasks, action__isnull=False, created__gte=since),
        Action.objects.filter(task__in=tasks, time__gte=since, by__isnull=False),
    ):
        if name := work.values_list("task__document__external_id", flat=True).first():
            raise Clash(
                f"Someone has worked on “{name}” since this import, and undoing it would lose or "
                "change that work."
            )


def _lock(imported: Job, tasks: QuerySet[Task], *, own: bool) -> list[int]:
    """The tasks' ids. Imports and saves wait, and whatever they did meanwhile stops the undo."""
    projects.lock(jobs.project_of(imported))
    ids = list(tasks.values_list("id", flat=True))
    evidence.lock_with_work(ids)
    _check_unused(imported, Task.objects.filter(id__in=ids), own=own)
    return ids


@transaction.atomic
def _remove(imported: Job, document_ids: Sequence[int]) -> None:
    delete_tasks(_lock(imported, Task.objects.filter(document_id__in=document_ids), own=True))
    delete_documents(document_ids)


@transaction.atomic
def _take_back(imported: Job, addition_ids: Sequence[int]) -> None:
    additions = Addition.objects.filter(id__in=addition_ids).select_related("task").order_by("-id")
    _lock(imported, Task.objects.filter(id__in=[each.task_id for each in additions]), own=False)
    changed = defaultdict(set)
    for each in additions:
        annotators = [int(pk) for pk in each.annotators.split()]
        each.task.annotations.filter(annotator_id__in=annotators, imported=True).delete()
        if each.decisions:
            each.task.decisions.filter(action=None).delete()
        if each.before_gold:
            Task.objects.filter(id=each.task_id).update(**msgspec.json.decode(each.before_gold))
        if each.before_meta:
            Document.objects.filter(id=each.task.document_id).update(meta=each.before_meta)
        changed[each.task.layer_id].add(each.task_id)
    bulk.delete(Addition, addition_ids)
    made = {each.task_id for each in additions if each.made_task}
    delete_tasks(made)
    for layer in Layer.objects.filter(id__in=changed):
        gold.refresh(layer, changed[layer.id] - made)
