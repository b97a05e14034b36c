"""Going through many rows a chunk at a time. The caller may write between two chunks."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models import QuerySet

from annotation.domain.background.jobs import Progress
from annotation.models.lookups import Size

CHUNK_CHARACTERS = 500_000

T = TypeVar("T")


def in_chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    left = iter(items)
    while chunk := list(islice(left, size)):
        yield chunk


def by_length(
    items: Iterable[T], length: Callable[[T], int], size: int, most: int = CHUNK_CHARACTERS
) -> Iterator[list[T]]:
    """As `in_chunks`, but a chunk also ends once its texts have the `most` characters."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        total += length(item)
        if len(chunk) == size or total >= most:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def id_chunks(rows: QuerySet[Any], size: int = 500, by: str = "id") -> Iterator[list[int]]:
    """The rows' ids in the order of a unique column, with a query for each chunk."""
    page = rows.order_by(by).values_list("id", by)
    chunk = list(page[:size])
    while chunk:
        yield [pk for pk, _ in chunk]
        chunk = list(page.filter(**{f"{by}__gt": chunk[-1][1]})[:size])


def text_chunks(
    rows: QuerySet[Any],
    text: str,
    by: str = "id",
    progress: Progress | None = None,
    size: int = 500,
) -> Iterator[list[int]]:
    """As `id_chunks`, but so few at a time that the texts in the column `text` stay small."""
    total, done = rows.count() if progress else 0, 0
    for ids in id_chunks(rows, size, by):
        sizes = dict(rows.model._base_manager.filter(id__in=ids).values_list("id", Size(text)))
        for chunk in by_length(ids, Counter(sizes).__getitem__, size, CHUNK_CHARACTERS):
            yield chunk
            done += len(chunk)
            if progress:
                progress(done / max(total, done))


def chosen_ids(
    rows: QuerySet[Any], progress: Progress | None = None, size: int = 500
) -> Iterator[list[int]]:
    """The ids of the rows that match now, in ascending chunks.

    Unlike `id_chunks` it asks once, at eight bytes a row. Where no index gives the rows in the
    order of their ids, the database would otherwise sort them all again for every chunk.
    """
    ids = array("q", rows.order_by("id").values_list("id", flat=True).iterator())
    for number, chunk in enumerate(in_chunks(ids, size), start=1):
        yield chunk
        if progress:
            progress(min(1, number * size / len(ids)))
