"""Lists come a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from annotation.fields import query

T = TypeVar("T")


class Paged(msgspec.Struct):
    """The part of a query that chooses the page."""

    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1
    page_size: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50


class Page(msgspec.Struct, Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


def page_of(request: Request, rows: QuerySet[Any], show: Callable[[Any], T]) -> Page[T]:
    return page_at_once(request, rows, lambda page: [show(row) for row in page])


def page_at_once(
    request: Request, rows: QuerySet[Any], show: Callable[[Sequence[Any]], list[T]]
) -> Page[T]:
    """`show` takes the whole page's rows, so that it can load what they need in one query."""
    asked = query(request, Paged)
    count, end = rows.count(), asked.page * asked.page_size
    return Page(
        count=count,
        next=_link(request, "page", asked.page + 1) if end < count else None,
        previous=_link(request, "page", asked.page - 1) if asked.page > 1 else None,
        results=show(list(rows[end - asked.page_size : end])),
    )


def link_after(request: Request, place: int | str | None) -> str | None:
    """The `next` of a list that is too costly to count, and goes on from where it has come to."""
    return None if place is None else _link(request, "after", place)


def _link(request: Request, name: str, value: int | str) -> str:
    return replace_query_param(request.build_absolute_uri(), name, value)
