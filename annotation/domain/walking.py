"""Going through many rows in order to change them."""

from array import array
from collections.abc import Iterator

from django.db.models import QuerySet

from annotation.domain.background.jobs import Progress
from annotation.models.bulk import M


def chosen_ids(
    rows: QuerySet[M], progress: Progress | None, size: int = 500
) -> Iterator[list[int]]:
    """The ids of the rows that match now, in ascending chunks.

    Unlike `bulk.id_chunks` it asks once, at eight bytes a row. Where no index gives the rows in
    the order of their ids, the database would otherwise sort them all again for every chunk.
    """
    ids = array("q", rows.order_by("id").values_list("id", flat=True).iterator())
    for start in range(0, len(ids), size):
        yield ids[start : start + size].tolist()
        if progress:
            progress(min(1, (start + size) / len(ids)))
