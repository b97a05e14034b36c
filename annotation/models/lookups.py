"""Expressions that give the same answer on SQLite and on PostgreSQL, whatever its locale."""

from collections.abc import KeysView
from typing import Any

from django.db.models import BigAutoField, ForeignKey, Func, Lookup, TextField
from django.db.models.expressions import RawSQL
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.functions import Length
from django.db.models.lookups import In

Sql = tuple[str, tuple[Any, ...]]


class Like(Lookup):
    """SQL's LIKE, blind to the case of ASCII letters and of no others. It is quick on both."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Sql:
        column, params = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f'{column} COLLATE "C" ILIKE %s', (*params, self.rhs)
        return f"{column} LIKE %s ESCAPE '\\'", (*params, self.rhs)


class HasEntry(Lookup):
    """Whether the JSON object in a text column has a (key, value). Numbers compare as text."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Sql:
        column, params = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"({column}::json ->> %s::text) = %s", (*params, *self.rhs)
        written = "CASE WHEN type IN ('true', 'false') THEN type ELSE CAST(value AS text) END"
        entry = f"SELECT 1 FROM json_each({column}) WHERE key = %s AND {written} = %s"
        return f"EXISTS ({entry})", (*params, *self.rhs)


class Size(Length):
    """About a text's length. PostgreSQL knows its bytes without reading it."""

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="octet_length")


class Joined(Func):
    """A subquery's texts as one, between commas and in no certain order."""

    template = "%(function)s(%(expressions)s, ',')"
    function = "string_agg"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, function="group_concat", **more)


class _WrittenOut(In):
    """Plain ids go into the SQL. Preparing and binding each would be half of an export's time."""

    def __init__(self, lhs: Any, rhs: Any) -> None:
        plain = isinstance(rhs, list | set | dict | KeysView) and set(map(type, rhs)) == {int}
        self._ids = ", ".join(map(str, rhs)) if plain else ""
        super().__init__(lhs, RawSQL(self._ids, []) if plain else rhs)

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        """It parses one array much sooner than a list of constants."""
        if not self._ids:
            return self.as_sql(compiler, connection)
        column, params = self.process_lhs(compiler, connection)
        return f"{column} = ANY('{{{self._ids}}}'::bigint[])", params


@BigAutoField.register_lookup
class InIds(_WrittenOut):
    """Takes the place of Django's `id__in`."""


@ForeignKey.register_lookup
class InKeys(_WrittenOut, RelatedIn):
    """Takes the place of Django's `task_id__in` and the like."""
