"""Writing many rows without making a model object for each, which is most of the ORM's cost."""

from collections.abc import Callable, Iterator, KeysView, Mapping, Sequence
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.functions import Length
from django.db.models.lookups import In

COPY_FROM = 50  # rows; below it, setting up PostgreSQL's COPY costs more than it saves
CHUNK_CHARACTERS = 500_000

Row = Mapping[str, Any]
M = TypeVar("M", bound=models.Model)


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
        if connection.vendor == "postgresql" and len(rows) >= COPY_FROM and not skip_known:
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


def id_chunks(rows: models.QuerySet[M], size: int = 500, by: str = "id") -> Iterator[list[int]]:
    """The rows' ids, a chunk at a time, in the order of a unique column.

    Each chunk is a query of its own, so the caller may write between them.
    """
    page = rows.order_by(by).values_list("id", by)
    chunk = list(page[:size])
    while chunk:
        yield [pk for pk, _ in chunk]
        chunk = list(page.filter(**{f"{by}__gt": chunk[-1][1]})[:size])


def text_chunks(
    rows: models.QuerySet[M],
    text: str,
    by: str = "id",
    progress: Callable[[float], None] | None = None,
    size: int = 500,
) -> Iterator[list[int]]:
    """As `id_chunks`, but so few at a time that the texts in the column `text` stay small."""
    total, done = rows.count() if progress else 0, 0
    for ids in id_chunks(rows, size, by):
        sizes = dict(rows.model._base_manager.filter(id__in=ids).values_list("id", Length(text)))
        chunk, length = [], 0
        for pk in ids:
            chunk.append(pk)
            length += sizes.get(pk, 0)
            if length >= CHUNK_CHARACTERS or pk == ids[-1]:
                yield chunk
                done += len(chunk)
                chunk, length = [], 0
                if progress:
                    progress(done / max(total, done))


def delete(model: type[models.Model], ids: Sequence[int]) -> None:
    """Delete rows that nothing refers to."""
    if ids:
        with connection.cursor() as cursor:
            sql = f"DELETE FROM {model._meta.db_table} WHERE id = %s"
            cursor.executemany(sql, [(pk,) for pk in ids])


def _as_one(values: Any) -> Any:
    """Plain ids, written out. Preparing and binding each would be half of an export's time."""
    plain = isinstance(values, list | set | dict | KeysView) and set(map(type, values)) == {int}
    return RawSQL(", ".join(map(str, values)), []) if plain else values


@models.BigAutoField.register_lookup
class _InIds(In):
    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, _as_one(rhs))


@models.ForeignKey.register_lookup
class _InKeys(RelatedIn):
    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, _as_one(rhs))
