"""Expressions that give the same answer on SQLite and on PostgreSQL, whatever its locale."""

from typing import Any

from django.db.models import Func, Lookup, TextField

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


class Joined(Func):
    """A subquery's texts as one, between commas and in no certain order."""

    template = "%(function)s(%(expressions)s, ',')"
    function = "string_agg"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="group_concat")
