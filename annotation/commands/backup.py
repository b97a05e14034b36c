"""Write everything, or one project, to one file.

It is safe while people work. The file opens on SQLite and on PostgreSQL, and in later versions.
"""

from contextlib import suppress
from pathlib import Path

import click

from annotation.commands._backups import outcome, table_progress
from annotation.commands._running import Outcome, open_database, reports


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", help="Archive this project alone, to restore it beside others.")
@reports
def command(path: Path, project: str | None) -> Outcome:
    open_database()
    from django.db import OperationalError

    from annotation.domain import actions
    from annotation.domain.backups import making
    from annotation.domain.setup import projects

    found = projects.find(project) if project else None
    with table_progress("Backup") as on_table:
        manifest = making.make(path, found, on_table)
    with suppress(OperationalError):  # the backup is good, even if the home's disk is full
        actions.log("project:archived" if found else "backup:made", by=None, project=found)
    return outcome(f"Wrote {path}", manifest)
