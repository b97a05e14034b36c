"""Writing many rows without making a model object for each, which is most of the ORM's cost."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection, models

COPY_ROWS = 50  # for fewer, setting up PostgreSQL's COPY costs more than it saves

Row = Mapping[str, Any]


def insert(model: type[models.Model], rows: Sequence[Row], *, skip_known: bool = False) -> None:
    """Rows map the same columns to plain values. The other columns take their defaults."""
    if not rows:
        return
    defaults = {
        field.column: field.get_db_prep_save(field.get_default(), connection)
        for field in model._meta.concrete_fields
        if not field.primary_key and field.column not in rows[0]
    }
    columns = [*rows[0], *defaults]
    names = ", ".join(connection.ops.quote_name(str(column)) for column in columns)
    table = f"{model._meta.db_table} ({names})"
    values = [(*row.values(), *defaults.values()) for row in rows]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(rows) >= COPY_ROWS and not skip_known:
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            slots = ", ".join(["%s"] * len(columns))
            ending = " ON CONFLICT DO NOTHING" if skip_known else ""
            cursor.executemany(f"INSERT INTO {table} VALUES ({slots}){ending}", values)


def insert_with_ids(model: type[models.Model], rows: Sequence[Row]) -> list[int]:
    """Insert inside a transaction, and give the rows' new ids, which ascend."""
    if not rows:
        return []
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)",
                [model._meta.db_table, len(rows)],
            )
            ids = sorted(pk for (pk,) in cursor.fetchall())
            insert(model, [{"id": pk, **row} for pk, row in zip(ids, rows, strict=True)])
            return ids
        insert(model, rows)  # SQLite has one writer at a time, so they follow each other
        cursor.execute("SELECT last_insert_rowid()")
        (last,) = cursor.fetchone()
        return list(range(last - len(rows) + 1, last + 1))


def update(model: type[models.Model], rows: Mapping[int, Row]) -> None:
    """Set the same columns, each to its own plain value, on the rows with these ids."""
    if not rows:
        return
    columns = next(iter(rows.values()))
    settings = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s",
            [(*row.values(), pk) for pk, row in rows.items()],
        )


def delete(model: type[models.Model], ids: Sequence[int]) -> None:
    """Delete rows that nothing refers to."""
    if ids:
        with connection.cursor() as cursor:
            sql = f"DELETE FROM {model._meta.db_table} WHERE id = %s"
            cursor.executemany(sql, [(pk,) for pk in ids])
