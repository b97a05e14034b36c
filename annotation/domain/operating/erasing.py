"""Erasing a document and deleting a project: the rows, and every copy of the text in the home."""

import time
from collections.abc import Collection

from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence
from annotation.domain.annotating.tasks import delete_documents, delete_tasks
from annotation.domain.background import jobs
from annotation.domain.backups import tables
from annotation.domain.operating import purging
from annotation.domain.setup import projects
from annotation.domain.walking import id_chunks
from annotation.models import (
    Document,
    Job,
    Normalization,
    Project,
    Task,
    User,
)
from tagging.errors import InputError

CHUNK = 200


def erasure(*, document: Document, confirm: str, by: User) -> Job:
    """A job that erases the document from every layer. `confirm` is its id, typed again."""
    _check_typed(confirm, document.external_id, "the document's id")
    params = {"document": document.external_id}
    return erase_document.new(project=document.project, by=by, params=params)


def deletion(*, project: Project, confirm: str, by: User) -> Job:
    """A job that deletes the project. It belongs to no project, and so outlasts this one."""
    _check_typed(confirm, project.name, "the project's name")
    return delete_project.new(by=by, params={"project": project.id, "name": project.name})


@jobs.job("Erasing a document")
def erase_document(job: Job, progress: jobs.Progress) -> jobs.Result:
    project, name = jobs.project_of(job), job.params["document"]
    with transaction.atomic():
        projects.lock(project)  # an import may be adding to it
        if document := project.documents.filter(external_id=name).only("id").first():
            layers = list(project.layers.filter(tasks__document=document))
            _delete_documents([document.id])
            for layer in layers:
                log("document:erased", by=job.by, layer=layer, document=name)
    _outwait(project, progress)
    purging.withdraw(project, name, job)
    purging.forget_reports(project, name, spared=[erase_document.name])
    left = purging.clear_home(job)
    return {"document": name, "not_rewritten": left, **purging.withdrawn_by(job)}


@jobs.job("Deleting a project")
def delete_project(job: Job, progress: jobs.Progress) -> jobs.Result:
    if project := Project.objects.filter(id=job.params["project"]).first():
        project.memberships.all().delete()
        for other in project.jobs.filter(state__in=Job.ACTIVE).only("id"):
            jobs.cancel(other)
        purging.withdraw(project, None, job)
        total = project.documents.count()
        for done, ids in enumerate(id_chunks(project.documents.all(), CHUNK)):
            _delete_documents(ids)
            progress(min(1, done * CHUNK / max(total, 1)))
        purging.withdraw(project, None, job)  # whatever a job had still been making
        purging.remove_exports(project)
        _delete_the_rest(project, job)
    left = purging.clear_home(job)
    return {"project": job.params["name"], "not_rewritten": left, **purging.withdrawn_by(job)}


def _check_typed(typed: str, name: str, what: str) -> None:
    if typed.strip() != name.strip():
        raise InputError(f"Nothing was removed. To confirm, type {what} exactly: {name}")


@transaction.atomic
def _delete_documents(ids: Collection[int]) -> None:
    tasks = list(Task.objects.filter(document_id__in=ids).values_list("id", flat=True))
    evidence.lock_with_work(tasks)
    delete_tasks(tasks)
    delete_documents(ids)


def _outwait(project: Project, progress: jobs.Progress) -> None:
    """A job that is under way may have read the text, and could still write it somewhere."""
    running = project.jobs.filter(state=Job.State.RUNNING).exclude(kind=erase_document.name)
    earlier = running.filter(started__in=list(running.values_list("started", flat=True)))
    while earlier.exists():
        progress(0.3)
        time.sleep(jobs.BEAT_SECONDS)


@transaction.atomic
def _delete_the_rest(project: Project, job: Job) -> None:
    """The audit still says who took copies of it."""
    for action in project.actions.filter(purging.OUTLASTING, task=None):
        action.project, action.layer, action.data = None, None, action.data | {"of": project.name}
        action.save()
    normalizations = list(project.tokenizations.values_list("normalization", flat=True))
    for table, rows in reversed(tables.rows_in(project).items()):
        tables.delete(table, rows)
    Normalization.objects.filter(id__in=normalizations).delete()
    log("project:deleted", by=job.by, name=project.name)
