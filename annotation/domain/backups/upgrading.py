"""Run as a program in an empty home: makes an earlier version's backup into one of this version."""

import sys
from pathlib import Path

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def upgrade(old: Path, new: Path) -> None:
    from annotation.domain.backups import file, making, restoring
    from annotation.models import Project
    from annotation.site.schema import APP

    with file.opened(old) as backup:
        then = [(APP, name) for name in backup.manifest.migrations]
        state = MigrationExecutor(connection).migrate(then)
        restoring.load(backup, state.apps)
    onward = MigrationExecutor(connection)
    onward.migrate(onward.loader.graph.leaf_nodes())
    making.make(new, Project.objects.get() if backup.manifest.project else None)


if __name__ == "__main__":
    django.setup()
    upgrade(*map(Path, sys.argv[1:]))
