"""Finding and removing the copies of an erased text."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Min, Q
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.background import leftovers
from annotation.domain.backups import restoring
from annotation.domain.exporting import exports, frozen, releases
from annotation.domain.importing import imports, undoing, uploads
from annotation.domain.operating import audit
from annotation.domain.taggers import evaluation, versions
from annotation.models import Action, Job, Project, Release, TaggerVersion, Vocabulary
from annotation.models.packing import to_json
from annotation.site import schema

WITHDRAWN = {"releases": releases.WITHDRAWN, "taggers": "tagger:withdrawn"}
OUTLASTING = audit.COPIES | Q(verb__in=WITHDRAWN.values())
REMOVED = "The details were removed when a document was erased."


def withdraw(project: Project, document: str | None, job: Job) -> None:
    """Remove the releases and taggers that hold the document or, with none named, all of them."""
    made = Release.objects.filter(layer__project=project)
    for release in made.select_related("layer").order_by("id"):
        if _holds(folder := releases.folder_of(release), document):
            with transaction.atomic():
                _note("releases", release, job)
                release.delete()
                _remove(folder)
    kept = TaggerVersion.objects.filter(layer__project=project, kept=True)
    for version in kept.select_related("layer").order_by("id"):
        if _holds(folder := versions.folder_of(version), document):
            with transaction.atomic():
                _note("taggers", version, job)
                note = "Withdrawn: it had learned from a document that was erased."
                kept.filter(id=version.id).update(kept=False, in_use=False, note=note)
                _remove(folder)


def withdrawn_by(job: Job) -> dict[str, list[str]]:
    """From the log, so that a job that had to begin again still names them all."""
    noted = Action.objects.filter(task=None, time__gte=job.created, data__job=job.id).order_by("id")
    return {
        what: [f"{each.data['name']} ({each.data['in']})" for each in noted.filter(verb=verb)]
        for what, verb in WITHDRAWN.items()
    }


def forget_reports(project: Project, document: str, *, spared: Collection[str]) -> None:
    """Results quote documents without saying which, so all go. Routines make theirs again."""
    remove_exports(project)
    Vocabulary.objects.filter(project=project).delete()
    project.jobs.filter(routine=True).delete()
    reports = project.jobs.exclude(kind__in=[*spared, undoing.undo_import.name])
    reports.exclude(error="").update(error=REMOVED)
    for job in reports.filter(state=Job.State.DONE, parent=None).defer("result"):
        if job.kind == imports.import_files.name:  # its row is what an undo goes by
            for what in ("rejected", "adjusted"):
                for remark in (job.result or {}).get(what, ()):
                    remark["reason"] = REMOVED
                    remark.pop("id", None)
            job.save(update_fields=["result"])
        elif job.kind != evaluation.evaluate.name or to_json(document) in to_json(job.result):
            job.delete()


def remove_exports(project: Project) -> None:
    for pk in project.jobs.filter(kind=exports.export_layer.name).values_list("id", flat=True):
        _remove(exports.root() / str(pk))


def clear_home(job: Job) -> list[str]:
    """What cannot be told apart by project: uploads, caches, drafts, and the database's slack.

    Gives the tables whose files may still hold deleted rows.
    """
    leftovers.remove_uploads(set(uploads.root().glob("*")))
    others = Job.objects.filter(state=Job.State.RUNNING).exclude(id=job.id)
    in_use_since = others.aggregate(time=Min("started"))["time"] or timezone.now()
    drafts = [
        *(each for root in (releases.root(), versions.root()) for each in root.glob(".*")),
        *Path(settings.HOME).glob(f"{restoring.SCRATCH}*"),
    ]
    for draft in drafts:
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < in_use_since.timestamp():
                _remove(draft)
    _remove(Path(versions.local_settings()["cache"]))
    _remove(schema.copies())
    if rewrite := getattr(connection, "rewrite", None):
        # No heartbeat can be written meanwhile, and no job should be taken for lost.
        running = Job.objects.filter(state=Job.State.RUNNING)
        rewrite(then=lambda: running.update(heartbeat=timezone.now()))
        return []
    from annotation.models import slack  # it loads PostgreSQL's driver

    return slack.vacuum()


def _holds(folder: Path, document: str | None) -> bool:
    try:
        return document is None or any(each.id == document for each in frozen.thaw(folder))
    except (OSError, EOFError):  # nothing shows that the rest of the folder is free of it
        return True


def _note(what: str, row: Release | TaggerVersion, job: Job) -> None:
    about: dict[str, Any] = {"name": row.name, "in": row.layer.name, "job": job.id}
    log(WITHDRAWN[what], by=job.by, layer=row.layer, **about)


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
