"""Restore a backup, or an archived project.

A backup needs an empty installation. An archived project goes beside those that are there.
"""

from pathlib import Path

import click

from annotation.commands._backups import outcome, table_progress
from annotation.commands._running import Outcome, open_database, reports


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", help="Another name for an archived project.")
@reports
def command(path: Path, name: str | None) -> Outcome:
    open_database()
    from annotation.domain.backups import restoring
    from annotation.models import statistics

    with table_progress("Restore") as on_table:
        manifest, project = restoring.restore(path, name=name, on_table=on_table)
    statistics.refresh()
    if project is None:
        return outcome(f"Restored {path}", manifest)
    manifest.project = project.slug
    advice = "It has no members yet: add them under Settings, People."
    return outcome(f"Restored {project.slug}", manifest, advice)
