"""Clearing PostgreSQL's files of deleted rows, which it keeps until their room is used again."""

from django.apps import apps
from django.db import OperationalError, connection
from psycopg.errors import DeadlockDetected, LockNotAvailable

LARGEST = 256 * 2**20  # bytes of a table that is rewritten: nobody can even read it meanwhile
PATIENCE = "2s"  # with those who are using a table, since everyone else queues behind the rewrite


def vacuum() -> list[str]:
    """Rewrite each table and its indexes. Gives those that were too large or too busy for that.

    These are vacuumed in place, which frees the dead rows' room but does not overwrite it.
    """
    tables = [model._meta.db_table for model in apps.get_models(include_auto_created=True)]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, pg_total_relation_size(oid) FROM pg_class WHERE relname = ANY(%s)"
            " AND pg_table_is_visible(oid) AND pg_relation_size(oid) > 0 ORDER BY relname",
            [tables],
        )
        sizes = cursor.fetchall()
        left = [table for table, size in sizes if size > LARGEST or not _rewrite(table)]
        for table in left:
            cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED) {table}")
    _forget_samples_of_empty(tables)
    return left if _rewrite("pg_statistic") else [*left, "pg_statistic"]


def _forget_samples_of_empty(tables: list[str]) -> None:
    """ANALYZE keeps the planner's old samples of a table that has no rows to give new ones."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_table_privilege('pg_statistic', 'DELETE')")
        if cursor.fetchone()[0]:
            cursor.execute(
                "DELETE FROM pg_statistic USING pg_class WHERE starelid = pg_class.oid"
                " AND relname = ANY(%s) AND pg_table_is_visible(pg_class.oid) AND reltuples <= 0",
                [tables],
            )


def _rewrite(table: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SET lock_timeout = '{PATIENCE}'")
        try:
            cursor.execute(f"VACUUM (FULL, ANALYZE) {table}")  # statistics quote rows too
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                raise
            return False
        finally:
            cursor.execute("RESET lock_timeout")
    return True
