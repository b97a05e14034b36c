"""Going through a layer's documents in short strides, so that a request can stop in time.

No index can answer a search for any piece of text without slowing every import. So a request
reads for a moment and says how far it came, and the next one goes on from there.
"""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet, Subquery

from annotation.domain.browsing.filters import Filters, tasks_for
from annotation.models import Layer, Task, prepared

REQUEST_SECONDS = 0.1  # after which a request begins no further stride
STRIDE_SECONDS = 0.04
FIRST_STRIDE, LONGEST_STRIDE = 2500, 40_000  # in documents' ids


class Stretch(NamedTuple):
    tasks: QuerySet[Task]  # those in it that pass the filters, in order
    reached: int  # the id of the document that it ends at
    share: float  # of the layer that lies behind it; 1 at the end, and only there


class Deadline:
    def __init__(self) -> None:
        self._end = time.perf_counter() + REQUEST_SECONDS

    @property
    def passed(self) -> bool:
        return time.perf_counter() > self._end


def stretches(layer: Layer, filters: Filters, after: int = 0) -> Iterator[Stretch]:
    """The layer from the document after that one to its end. There is always one stretch."""
    ((first, last),) = _ends(layer.id)
    before, last = (first or 1) - 1, last or 0
    after = max(after, before)
    for size in strides(LONGEST_STRIDE if filters == Filters() else FIRST_STRIDE, LONGEST_STRIDE):
        reached = min(after + size, last)
        tasks = tasks_for(layer, filters, between=(after + 1, reached)).order_by("document_id")
        yield Stretch(
            tasks, reached, 1 if reached == last else (reached - before) / (last - before)
        )
        if reached == last:
            return
        after = reached


@prepared.select
def _ends(pk: int) -> QuerySet[Layer, Any]:
    # Given an equality, PostgreSQL may walk through other layers' documents to reach these.
    own = Task.objects.filter(layer__gte=pk, layer__lte=pk).values("document_id")
    first, last = own.order_by("layer_id", "document_id"), own.order_by("-layer_id", "-document_id")
    return Layer.objects.filter(id=pk).values_list(Subquery(first[:1]), Subquery(last[:1]))


def strides(first: int, longest: int) -> Iterator[int]:
    """Sizes that follow how long the caller took over the last: documents differ in length."""
    size = first
    while True:
        began = time.perf_counter()
        yield size
        factor = STRIDE_SECONDS / max(time.perf_counter() - began, STRIDE_SECONDS / 4)
        size = min(longest, max(1, first // 16, int(size * factor)))
