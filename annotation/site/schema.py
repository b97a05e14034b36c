"""Bringing the database up to date, which every command does first."""

import fcntl
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from tagging.errors import InputError

APP = "annotation"


def migrate() -> None:
    if not pending():
        return
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two first commands may start together
        if connection.vendor == "sqlite" and pending() and applied():
            _keep_copy()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def pending() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(
        key[0] == APP and key not in loader.disk_migrations for key in loader.applied_migrations
    ):
        raise InputError("The database is from a newer Goldspan than this one. Upgrade to open it.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def applied() -> list[str]:
    known = MigrationRecorder(connection).applied_migrations()
    return sorted(name for app, name in known if app == APP)


def copies() -> Path:
    """Where SQLite's file is kept as it was before each migration."""
    return Path(settings.HOME, "before-migration")


def _keep_copy() -> None:
    from tagging.publishing import published  # most commands need no format

    target = copies() / f"{applied()[-1]}.sqlite3"
    with published(target, folder=False) as draft, connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(draft)])
