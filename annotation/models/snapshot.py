from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def snapshot() -> Iterator[None]:
    """Several reads that see one state of the database. Unlike `atomic`, it blocks no writer."""
    if connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    with connection.wrap_database_errors:
        connection.connection.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            connection.connection.rollback()
