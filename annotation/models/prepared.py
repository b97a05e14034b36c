"""Queries that are compiled once, for the requests that people wait for all day.

Django takes longer to build a small query than the database takes to plan and run it. So a
function that is decorated here is called just once, with stand-ins for its arguments, and its SQL
is kept. It may only pass them on to the ORM, or ask if one is None, and must not read the clock.

An argument is a plain value, a model object for its id, or a collection of these for `__in`. Long
collections go through the ORM as ever, since its cost is then shared among many rows.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import wraps
from itertools import cycle, islice
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.db import connection, connections
from django.db.models import Expression, Model, QuerySet, Value
from django.db.models.query import ModelIterable, get_related_populators
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
M = TypeVar("M", bound=Model)
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], Mapping[str, Any]]  # the rows, and what their columns become

FEW = 32  # a collection of up to so many is padded to it, so that one statement serves them all


def select(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Give the query's rows: model objects or, after `values_list`, plain tuples."""
    return _compiled_once(build, _Select, list)


def update(build: Callable[P, Update]) -> Callable[P, int]:
    """Change the rows, and give their number."""
    return _compiled_once(build, _Update, lambda change: change[0].update(**change[1]))


def create(new: M) -> M:
    """Insert an object, and give it its id."""
    fields = [field for field in new._meta.concrete_fields if not field.primary_key]
    database = connections["default"]
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {new._meta.db_table} ({columns}) VALUES ({slots})"
    params = [field.get_db_prep_save(getattr(new, field.attname), database) for field in fields]
    returning = " RETURNING id" if database.vendor == "postgresql" else ""
    with _execute(sql + returning, params) as cursor:
        new.pk = cursor.fetchone()[0] if returning else cursor.lastrowid
    new._state.adding, new._state.db = False, database.alias
    return new


def _execute(sql: str, params: Sequence[Any]) -> Any:
    database: Any = connections["default"]  # each use of `connection` would look it up anew
    cursor = database.cursor_for(sql) if database.vendor == "postgresql" else database.cursor()
    adapt = database.ops.adapt_datetimefield_value
    cursor.execute(sql, [adapt(each) if isinstance(each, datetime) else each for each in params])
    return cursor


def _compiled_once(
    build: Callable[..., Any], kind: Callable[[Any], Any], plainly: Callable[[Any], Any]
) -> Callable[..., Any]:
    statements: dict[tuple[object, ...], Callable[[Sequence[Any]], Any]] = {}

    @wraps(build)
    def run(*given: Any, **named: Any) -> Any:
        values = [_plain(each) for each in (*given, *named.values())]
        if [] in values:
            return plainly(build(*given, **named))
        shape = (*named, *map(type, values))
        if shape not in statements:
            slots = [None if each is None else _Slot(at, each) for at, each in enumerate(values)]
            by_name = dict(zip(named, slots[len(given) :], strict=True))
            statements[shape] = kind(build(*slots[: len(given)], **by_name))
        return statements[shape](values)

    return run


def _plain(value: Any) -> Any:
    """A collection becomes its only value, a padded list, or else an empty one."""
    if value is None or isinstance(value, int | str | float | datetime):
        return value
    if isinstance(value, Model):
        return value.pk
    assert isinstance(value, Collection)
    if len(value) == 1:
        return _plain(*value)
    return [*islice(cycle(map(_plain, value)), FEW)] if len(value) <= FEW else []


class _Place(NamedTuple):
    argument: int
    item: int | None  # of a padded list


class _Slot(Expression):
    def __init__(self, argument: int, example: object) -> None:
        items = range(FEW) if isinstance(example, list) else [None]
        super().__init__(Value(example[0] if isinstance(example, list) else example).output_field)
        self.places = [_Place(argument, item) for item in items]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return ", ".join(["%s"] * len(self.places)), self.places


class _Statement:
    def __init__(self, compiler: Any) -> None:
        sql, params = compiler.as_sql()
        self._places = [each for each in params if isinstance(each, _Place)]
        # Constants are written out, so that a plan which is kept can use a partial index.
        quote = connection.schema_editor().quote_value
        texts = ("%s" if isinstance(p, _Place) else quote(p).replace("%", "%%") for p in params)
        self._sql = re.sub("%[%s]", lambda mark: "%%" if mark[0] == "%%" else next(texts), sql)

    def _execute(self, values: Sequence[Any]) -> Any:
        params = [values[at] if item is None else values[at][item] for at, item in self._places]
        return _execute(self._sql, params)


class _Select(_Statement):
    def __init__(self, rows: QuerySet[Any]) -> None:
        compiler: Any = rows.query.get_compiler(rows.db)
        super().__init__(compiler)
        columns = [column for column, *_ in compiler.select]
        self._compiler, self._converters = compiler, compiler.get_converters(columns)
        self._model = rows.model if rows._iterable_class is ModelIterable else None
        if self._model:
            own = compiler.klass_info["select_fields"]
            self._names = [columns[at].target.attname for at in own]
            populators: Any = get_related_populators  # its stub is of a later Django
            self._related = populators(compiler.klass_info, compiler.select, rows.db)

    def __call__(self, values: Sequence[Any]) -> list[Any]:
        with self._execute(values) as cursor:
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        return [*map(self._object if self._model else tuple, rows)]

    def _object(self, row: Sequence[Any]) -> Any:
        assert self._model
        made = self._model.from_db("default", self._names, row[: len(self._names)])
        for related in self._related:
            related.populate(row, made)
        return made


class _Update(_Statement):
    def __init__(self, change: Update) -> None:
        rows, columns = change
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(columns)
        super().__init__(query.get_compiler(rows.db))

    def __call__(self, values: Sequence[Any]) -> int:
        with self._execute(values) as cursor:
            return int(cursor.rowcount)
