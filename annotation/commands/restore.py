"""Restore a backup, or an archived project.

A backup needs an empty installation. An archived project goes beside those that are there.
The path - is standard input.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from annotation.commands._backups import PIPE, outcome, table_progress
from annotation.commands._running import Outcome, open_database, reports


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", help="Another name for an archived project.")
@reports
def command(path: Path, name: str | None) -> Outcome:
    open_database()
    from annotation.domain.backups import restoring
    from annotation.models import statistics

    with _as_file(path) as source, table_progress("Restore") as on_table:
        manifest, project = restoring.restore(source, name=name, on_table=on_table)
    statistics.refresh()
    if project is None:
        return outcome("Restored a backup" if path == PIPE else f"Restored {path}", manifest)
    manifest.project = project.slug
    advice = "It has no members yet: add them under Settings, People."
    return outcome(f"Restored {project.slug}", manifest, advice)


@contextmanager
def _as_file(path: Path) -> Iterator[Path]:
    """A zip is read from its end, so one that comes through a pipe is stored first."""
    if path != PIPE:
        yield path
        return
    if sys.stdin.isatty():
        raise click.UsageError("- reads a backup from standard input, which is a terminal.")
    from django.conf import settings

    from annotation.domain.backups.restoring import SCRATCH

    with TemporaryDirectory(dir=settings.HOME, prefix=SCRATCH) as scratch:
        with (stored := Path(scratch, "standard input")).open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        yield stored
