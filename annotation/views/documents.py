"""Documents: the list, and the search through it."""

from django.http import HttpResponse
from django.urls import path

from annotation.domain.browsing import search
from annotation.domain.browsing.filters import Filters
from annotation.models import Layer, Role
from annotation.views.pages import PageRequest, Screen, page
from annotation.views.results import PAGE_SIZE, STATES, Context, Position, address, show


@page(Role.ADJUDICATOR)
def documents(request: PageRequest, layer: Layer) -> HttpResponse:
    return show(request, "documents", Filters, _documents)


def _documents(request: PageRequest, filters: Filters, at: Position) -> Context:
    layer, after = request.layer, int((at.resume or at.after).partition(".")[0])
    size = PAGE_SIZE - at.shown if at.counted is None else 0
    found = search.find(layer, filters, after=after, size=size)
    # A later page has not seen those before it, so it counts afresh.
    from_start = not after or at.counted is not None
    count = (at.counted or 0) + found.count if from_start else 0
    resume = found.reached if from_start else 0
    counting = address("documents", layer, filters.as_query(), counted=count, resume=resume)
    return {
        "rows": [(row, STATES[row.state]) for row in search.rows(layer, filters, found.ids)],
        "after": found.after,
        "share": found.share,
        "count": count,
        "counting": counting if found.share < 1 or not from_start else "",
    }


layer_urlpatterns = [path("documents/", documents, name="documents")]
SCREENS = [Screen("Documents", "documents", Role.ADJUDICATOR, order=40)]
