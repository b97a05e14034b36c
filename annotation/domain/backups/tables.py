"""The tables, found from the models so that a new one comes along, and their rows as plain data."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.apps import apps as present
from django.apps.registry import Apps
from django.db import connection, models, transaction
from django.db.models.functions import Cast

from annotation.models import Project, bulk
from annotation.site.schema import APP

Table = type[models.Model]
Row = dict[str, Any]


def every_table(apps: Apps = present) -> dict[str, Table]:
    found = apps.get_app_config(APP).get_models(include_auto_created=True)
    return {table._meta.db_table: table for table in found}


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


def references(table: Table) -> dict[str, Table]:
    """Each column that is a foreign key, and the table that it points to."""
    fields = table._meta.concrete_fields
    return {each.attname: each.related_model for each in fields if each.related_model}


def is_numbered(table: Table) -> bool:
    return table._meta.auto_field is not None


def ways_to_project() -> dict[Table, list[str]]:
    """For each table whose rows belong to a project, the shortest chain of keys that leads there.

    A key that may be empty counts only where it names the project itself.
    """
    ways: dict[Table, list[str]] = {Project: []}
    while reached := {
        table: [field.name, *ways[target]]
        for table in every_table().values()
        if table not in ways
        for field in table._meta.concrete_fields
        if (target := field.related_model) in ways and (not field.null or target is Project)
    }:
        ways |= reached
    return ways


def rows_in(project: Project) -> dict[Table, models.QuerySet[Any]]:
    """The project's rows of each table. A table comes after those that lead it to the project."""
    return {
        table: table._base_manager.filter(**{"__".join([*way, "id"]): project.id})
        for table, way in ways_to_project().items()
    }


def read(rows: models.QuerySet[Any]) -> Iterator[tuple[Any, ...]]:
    """In the order of `columns_of`. JSON stays text, as the database has it."""
    columns = [
        Cast(each.attname, models.TextField())
        if isinstance(each, models.JSONField)
        else each.attname
        for each in rows.model._meta.concrete_fields
    ]
    return rows.order_by("pk").values_list(*columns).iterator(chunk_size=200)


def write(table: Table, rows: Sequence[Row]) -> None:
    fields = table._meta.concrete_fields
    adapt = connection.ops.adapt_datetimefield_value
    for column in (each.attname for each in fields if isinstance(each, models.DateTimeField)):
        for row in rows:
            row[column] = row[column] and adapt(datetime.fromisoformat(row[column]))
    bulk.insert(table, rows)


def delete(table: Table, rows: models.QuerySet[Any]) -> None:
    """With no cascade: the keys are checked when the transaction ends."""
    chosen, params = rows.order_by().values("pk").query.sql_with_params()
    name, key = table._meta.db_table, table._meta.pk.column
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name} WHERE {key} IN ({chosen})", params)


@transaction.atomic
def advance_ids(table: Table, onward: Callable[[int], int]) -> int:
    """Gives the highest id that the table has ever used. Its next will follow `onward` of that."""
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [name])
            (sequence,) = cursor.fetchone()
            cursor.execute(f"ALTER SEQUENCE {sequence} INCREMENT BY 1")  # others wait for their id
            cursor.execute(f"SELECT last_value - (NOT is_called)::int FROM {sequence}")
            used: int = cursor.fetchone()[0]
            if onward(used) > used:
                cursor.execute("SELECT setval(%s, %s)", [sequence, onward(used)])
            return used
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s RETURNING seq", [name])
        used = max((seq for (seq,) in cursor.fetchall()), default=0)
        cursor.execute(
            "INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, max(used, onward(used))]
        )
        return used
