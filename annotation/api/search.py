"""Searching a layer's documents, and changing a result in bulk."""

from typing import Annotated

import msgspec
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call, layer_in_query
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import link_after
from annotation.domain.browsing import bulk_changes, concordance, search
from annotation.domain.browsing.bulk_changes import BulkChange
from annotation.domain.browsing.concordance import Occurrences, Place
from annotation.domain.browsing.filters import Filters, RowId
from annotation.fields import query
from annotation.models import Role

PageSize = Annotated[int, msgspec.Meta(ge=0, le=500)]


class SearchQuery(Filters, frozen=True, kw_only=True):
    layer: str | None = None
    after: RowId = 0
    page_size: PageSize = 30


class ConcordanceQuery(Occurrences, frozen=True, kw_only=True):
    layer: str | None = None
    after: Place = "0"
    page_size: PageSize = 50


class BulkQuery(msgspec.Struct, forbid_unknown_fields=True):
    layer: str | None = None
    preview: bool = False


class SearchPage(msgspec.Struct):
    count: int  # from this page on
    complete: bool  # false if time ran out before the count reached the last document
    next: str | None
    results: list[search.DocumentRow]


class ConcordancePage(msgspec.Struct):
    readings: dict[str, int]  # from this page on
    complete: bool
    next: str | None
    results: list[concordance.Line]


class Search(APIView):
    @described("search_documents", query=SearchQuery, returns=SearchPage)
    def get(self, request: Call, slug: str) -> Response:
        """The documents that pass the filters, in the order of import.

        A call reads for a moment only, so in a very large layer a page may be short or empty:
        follow `next` until it is null. With `page_size=0`, the pages' counts add up to the total.
        """
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, SearchQuery)
        found = search.find(layer, asked, after=asked.after, size=asked.page_size)
        rows = search.rows(layer, asked, found.ids)
        return Response(
            SearchPage(found.count, found.share == 1, link_after(request, found.after), rows)
        )


class Concordance(APIView):
    @described("get_concordance", query=ConcordanceQuery, returns=ConcordancePage)
    def get(self, request: Call, slug: str) -> Response:
        """Every occurrence of `q`, with how the gold reads it. It is paged as documents are."""
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, ConcordanceQuery)
        found = concordance.page(layer, asked, after=asked.after, size=asked.page_size)
        following = link_after(request, found.after)
        return Response(ConcordancePage(found.readings, found.share == 1, following, found.lines))


class BulkChanges(APIView):
    @described("change_in_bulk", query=BulkQuery, body=BulkChange, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """Relabel, trim, remove or mark spans, or recheck or move documents.

        With `preview=true` the job changes nothing, and its result says what would change.
        Otherwise the result of a change to gold names the one `step` that undoes it.
        """
        layer = layer_in_query(request, slug, Role.ADJUDICATOR)
        asked = query(request, BulkQuery)
        change = body(request, BulkChange)
        return started(
            bulk_changes.new_job(layer=layer, change=change, preview=asked.preview, by=request.user)
        )


urlpatterns = [
    path("projects/<str:slug>/documents", Search.as_view(), name="documents"),
    path("projects/<str:slug>/concordance", Concordance.as_view(), name="concordance"),
    path("projects/<str:slug>/bulk-changes", BulkChanges.as_view(), name="bulk-changes"),
]
