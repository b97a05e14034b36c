"""Lists come a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

T = TypeVar("T")


class Paged(msgspec.Struct, kw_only=True):
    """The part of a query that chooses the page."""

    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1
    page_size: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50


class Page(msgspec.Struct, Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


def paged(name: str, shape: type[msgspec.Struct]) -> type[msgspec.Struct]:
    """A Struct has one base, so the filter and the page are read apart and described as one."""
    fields = [(each.name, each.type, each.default) for each in msgspec.structs.fields(Paged)]
    return msgspec.defstruct(name, fields, bases=(shape,))


def page_of(
    request: Request, rows: QuerySet[Any], asked: Paged, show: Callable[[Sequence[Any]], list[T]]
) -> Page[T]:
    """`show` takes the whole page's rows, so that it can load what they need in one query."""

    def link(number: int) -> str:
        return replace_query_param(request.build_absolute_uri(), "page", number)

    count, end = rows.count(), asked.page * asked.page_size
    return Page(
        count=count,
        next=link(asked.page + 1) if end < count else None,
        previous=link(asked.page - 1) if asked.page > 1 else None,
        results=show(list(rows[end - asked.page_size : end])),
    )
