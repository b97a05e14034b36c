"""Putting a backup into an empty installation, or an archived project beside the others.

Either is one transaction, so a restore that fails or is interrupted leaves nothing.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps as present
from django.apps.registry import Apps
from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction

from annotation.domain.actions import log
from annotation.domain.backups import file, making, tables
from annotation.domain.backups.file import Backup, Manifest
from annotation.domain.backups.renumbering import Renumbering
from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.domain.setup import projects
from annotation.models import Project, User
from annotation.site import schema
from tagging.errors import InputError
from tagging.publishing import flush

SCRATCH = ".restoring-"

OnTable = Callable[[], object]


def restore(
    path: Path, *, name: str | None = None, on_table: OnTable = lambda: None
) -> tuple[Manifest, Project | None]:
    """Gives what the file held and, if that is one project, the project. `name` renames it."""
    with _up_to_date(path) as backup:
        try:
            if backup.manifest.project:
                return backup.manifest, _add_project(backup, name, on_table)
            if name:
                raise InputError("This is a backup of a whole installation, so it takes no name.")
            with transaction.atomic():
                _check_empty()
                load(backup, on_table=on_table)
                log("backup:restored", by=None, made=backup.manifest.created.isoformat())
        except (DataError, IntegrityError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The database refuses {path}, and is unchanged: {cause}") from None
        return backup.manifest, None


@transaction.atomic
def load(backup: Backup, apps: Apps = present, on_table: OnTable = lambda: None) -> None:
    """Replace every row, keeping the ids. `apps` has the models that the backup was made with."""
    known = tables.every_table(apps)
    _check_columns(backup.manifest, known)
    for table in known.values():
        tables.delete(table, table._base_manager.all())
    for name, contents in backup.manifest.tables.items():
        for rows in backup.rows(name):
            tables.write(known[name], rows)
        if tables.is_numbered(known[name]):
            tables.advance_ids(known[name], partial(max, contents.last))
        on_table()
    _finish(backup, lambda folder: folder.name)


def _add_project(backup: Backup, name: str | None, on_table: OnTable) -> Project:
    known = tables.every_table()
    _check_columns(backup.manifest, known)
    [[row]] = filter(None, backup.rows(Project._meta.db_table))
    naming = {"name": name, "slug": projects.slug_of(name)} if name else {}
    row |= naming
    check_name("project", row["name"], longest=100)
    if not row["slug"] or projects.named(row["slug"]) or projects.named(row["name"]):
        raise Clash(f"There cannot be another project “{row['name']}”. Choose a name with --name.")
    renumbering = Renumbering(backup)
    with transaction.atomic():
        renumbering.find_users()
        for table in (known[name] for name in backup.manifest.tables if known[name] is not User):
            for rows in backup.rows(table._meta.db_table):
                renumbering.apply(table, rows)
                tables.write(table, [rows[0] | naming] if table is Project and rows else rows)
            on_table()
        project = Project.objects.get(slug=row["slug"])
        renumbering.derive_again(project)
        for layer in project.layers.all():  # which makes its routines due
            log("project:restored", by=None, layer=layer)
        _finish(backup, renumbering.name_of)
    return project


def _check_empty() -> None:
    if Project.objects.exists() or User.objects.exists():
        raise InputError(
            "This installation already has projects or users, and a backup replaces nothing. "
            "Restore it with an empty GOLDSPAN_HOME and, on PostgreSQL, an empty database."
        )
    if making.folders_in_home():
        raise InputError(
            f"{settings.HOME} holds releases or taggers of another database, and a backup replaces "
            "nothing. Restore it with an empty GOLDSPAN_HOME."
        )


def _check_columns(manifest: Manifest, known: dict[str, tables.Table]) -> None:
    for name, contents in manifest.tables.items():
        if name not in known or {*contents.columns} != {*tables.columns_of(known[name])}:
            raise InputError(f"The backup's table {name} is not as its migrations say it is.")


def _finish(backup: Backup, name_of: Callable[[file.Folder], str]) -> None:
    """Check the keys, and put the files in place, which is the last thing before the commit."""
    connection.check_constraints(list(backup.manifest.tables))
    folders = {
        Path(settings.HOME, each.root, name_of(each)): each for each in backup.manifest.folders
    }
    with TemporaryDirectory(dir=settings.HOME, prefix=SCRATCH) as scratch:
        for number, folder in enumerate(folders.values()):
            backup.unpack(folder, Path(scratch, str(number)))
        for number, target in enumerate(folders):
            shutil.rmtree(target, ignore_errors=True)  # no row had its id, so it is a leftover
            target.parent.mkdir(exist_ok=True)
            shutil.move(Path(scratch, str(number)), target)  # the root may be on another disk
            flush(target)


@contextmanager
def _up_to_date(path: Path) -> Iterator[Backup]:
    """An earlier version's backup is migrated first, in a scratch installation of its own."""
    with file.opened(path) as backup:
        then, now = set(backup.manifest.migrations), set(schema.applied())
        if then - now:
            raise InputError(
                f"{path} was made by Goldspan {backup.manifest.goldspan}, which is newer than "
                "this one. Upgrade, and restore it then."
            )
        if then == now:
            yield backup
            return
    with TemporaryDirectory(dir=settings.HOME, prefix=SCRATCH) as scratch:
        upgraded = Path(scratch, "upgraded")
        done = subprocess.run(
            [sys.executable, "-P", "-m", "annotation.domain.backups.upgrading", path, upgraded],
            env=os.environ | {"GOLDSPAN_HOME": scratch, "GOLDSPAN_DATABASE_URL": ""},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise InputError(f"{path} could not be migrated, and nothing was changed: {cause}")
        with file.opened(upgraded) as backup:
            yield backup
