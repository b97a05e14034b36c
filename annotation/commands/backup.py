"""Write everything, or one project, to one file.

It is safe while people work. The file opens on SQLite and on PostgreSQL, and in later versions.
The path - is standard output. The exit status is 3 if a release's or a tagger's files were lost.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import IO, cast

import click

from annotation.commands._backups import PIPE, outcome, table_progress
from annotation.commands._running import SOME_REJECTED, Outcome, open_database, reports, say


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", help="Archive this project alone, to restore it beside others.")
@reports
def command(path: Path, project: str | None) -> Outcome:
    piped = path == PIPE
    if piped and (sys.stdout.isatty() or click.get_current_context().params["as_json"]):
        raise click.UsageError("- needs standard output to itself: no terminal, and no --json.")
    open_database()
    from django.db import OperationalError

    from annotation.domain import actions
    from annotation.domain.backups import making
    from annotation.domain.setup import projects

    found = projects.find(project) if project else None
    with table_progress("Backup") as on_table:
        if piped:
            manifest = making.write(_standard_output(), found, on_table)
        else:
            manifest = making.make(path, found, on_table)
    with suppress(OperationalError):  # the backup is good, even if the home's disk is full
        actions.log("project:archived" if found else "backup:made", by=None, project=found)
    done = outcome("Wrote a backup" if piped else f"Wrote {path}", manifest)
    if piped:
        say(done.text)
    status = SOME_REJECTED if manifest.missing else 0
    return replace(done, text="" if piped else done.text, status=status)


def _standard_output() -> IO[bytes]:
    """Without seeking, which would silently damage a file that the shell has opened with >>."""
    out = sys.stdout.buffer
    return cast(IO[bytes], SimpleNamespace(write=out.write, flush=out.flush))
