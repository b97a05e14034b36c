"""Writing a backup from one state of the database, while everyone goes on working."""

import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation import __version__
from annotation.domain.backups import file, tables
from annotation.domain.backups.file import Contents, Folder, Manifest
from annotation.domain.backups.tables import Table
from annotation.domain.exporting import releases
from annotation.domain.taggers import versions
from annotation.models import Job, Project, Release, TaggerVersion, User
from annotation.models.snapshot import snapshot
from annotation.site import schema
from tagging.errors import InputError
from tagging.publishing import published

LINE_BYTES = 200_000
# Whatever lets someone in, or reaches out, is the installation's and does not travel.
NOT_ARCHIVED = {"membership", "link", "webhook", "delivery"}
STRANGER = {"password": "!", "is_admin": False, "last_login": None}

Rows = dict[Table, QuerySet[Any]]


def make(
    target: Path, project: Project | None = None, on_table: Callable[[], object] = lambda: None
) -> Manifest:
    """Back up everything, or archive one project. Only its owner can read the file."""
    if target.is_file() and target.stat().st_size:
        _check_replaceable(target, project)
    with published(target, folder=False) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as out:
            return write(out, project, on_table)


def write(out: IO[bytes], project: Project | None, on_table: Callable[[], object]) -> Manifest:
    with snapshot():
        slug = project.slug if project else None
        manifest = Manifest(__version__, timezone.now(), schema.applied(), slug)
        chosen = _of_project(project) if project else _everything()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            for folder in _folders(chosen):
                _add_folder(packed, manifest, folder)
            for table, rows in chosen.items():
                blanks = STRANGER if project and table is User else {}
                manifest.tables[table._meta.db_table] = _add_table(packed, rows, blanks)
                on_table()
            packed.writestr(file.MANIFEST, msgspec.json.encode(manifest))
    return manifest


def folders_in_home() -> set[Path]:
    """Of releases and taggers, whichever database they belong to. Drafts are hidden."""
    return {*releases.root().glob("[!.]*"), *versions.root().glob("[!.]*")}


def _check_replaceable(target: Path, project: Project | None) -> None:
    """A nightly command that lacks a variable opens a new installation, and would back that up."""
    earlier = file.manifest_of(target)
    if earlier is None:
        raise InputError(f"{target} is not a backup, so it is not replaced. Name another file.")
    if project and not earlier.project:
        raise InputError(
            f"{target} is a backup of everything, so one project does not replace it. "
            "Name another file."
        )
    if earlier.count("project") and not Project.objects.exists():
        raise InputError(
            f"{target} holds projects and this installation has none, so it is not replaced. "
            "Check GOLDSPAN_HOME and GOLDSPAN_DATABASE_URL, or name another file."
        )


def _everything() -> Rows:
    return {table: table._base_manager.all() for table in tables.every_table().values()}


def _of_project(project: Project) -> Rows:
    """Its own rows, and the rows of no project, such as users, that they point to."""
    owned = tables.rows_in(project)
    chosen = {t: rows for t, rows in owned.items() if t._meta.model_name not in NOT_ARCHIVED}
    chosen[Job] = chosen[Job].filter(routine=False, parent=None)  # those are made afresh
    shared: dict[Table, Q] = {}
    for table, rows in chosen.items():
        for column, target in tables.references(table).items():
            if target not in owned:
                ids = set(rows.order_by().values_list(column, flat=True).distinct()) - {None}
                shared[target] = shared.get(target, Q()) | Q(pk__in=ids)
    return {table: table._base_manager.filter(used) for table, used in shared.items()} | chosen


def _folders(chosen: Rows) -> Iterator[Path]:
    yield from map(versions.folder_of, chosen[TaggerVersion].filter(kept=True).only("id"))
    yield from map(releases.folder_of, chosen[Release].only("checksum"))


def _add_folder(packed: zipfile.ZipFile, manifest: Manifest, path: Path) -> None:
    with ExitStack() as stack:
        try:  # once all are open, it does not matter if the folder is removed
            sources = {
                each.name: stack.enter_context(each.open("rb"))
                for each in sorted(path.iterdir())
                if not each.name.startswith(".")
            }
        except FileNotFoundError:
            manifest.missing.append(f"{path.parent.name}/{path.name}")
            return
        described = {"root": path.parent.name, "name": path.name, "files": list(sources)}
        folder = msgspec.convert(described, Folder)
        for name, source in sources.items():
            member = zipfile.ZipInfo(file.member_of_file(folder, name))  # compressed already
            with packed.open(member, "w", force_zip64=True) as copy:
                shutil.copyfileobj(source, copy)
        manifest.folders.append(folder)


def _add_table(packed: zipfile.ZipFile, rows: QuerySet[Any], blanks: dict[str, Any]) -> Contents:
    table = rows.model
    contents = Contents(tables.columns_of(table))
    key, line, size = contents.columns.index(table._meta.pk.attname), [], 0
    with packed.open(file.member_of_table(table._meta.db_table), "w", force_zip64=True) as member:
        for row in tables.read(rows):
            if blanks:
                named = zip(contents.columns, row, strict=True)
                row = tuple(blanks.get(column, value) for column, value in named)
            contents.rows += 1
            contents.first, contents.last = contents.first or row[key], row[key]
            line.append(msgspec.json.encode(row))
            size += len(line[-1])
            if size >= LINE_BYTES:
                member.write(b"[%s]\n" % b",".join(line))
                line, size = [], 0
        member.write(b"[%s]\n" % b",".join(line))
    return contents
