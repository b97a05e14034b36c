"""What every response gets."""

import secrets
from collections.abc import Callable
from gzip import GzipFile
from io import BytesIO
from typing import cast

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware, re_accepts_gzip
from django.utils.cache import patch_vary_headers

Handler = Callable[[HttpRequest], HttpResponseBase]

CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
LARGE = 10_000  # bytes, past which Django's level of gzip is a fair share of a page's time


def response_policy(respond: Handler) -> Handler:
    """Pages load nothing from another host, and no cache keeps a copy of anyone's text."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class Compression(GZipMiddleware):
    """Gzip, except for downloads, whose length lets the browser show their progress."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.get("Content-Disposition", "").startswith("attachment"):
            return response
        is_welcome = re_accepts_gzip.search(request.headers.get("Accept-Encoding", ""))
        is_kept = "immutable" in response.get("Cache-Control", "")  # so worth packing well
        is_large = isinstance(response, HttpResponse) and len(response.content) > LARGE
        if is_welcome and is_large and not is_kept:
            return self._pack_quickly(cast(HttpResponse, response))
        return super().process_response(request, response)

    def _pack_quickly(self, response: HttpResponse) -> HttpResponse:
        packed = BytesIO()
        padding = "a" * secrets.randbelow(self.max_random_bytes)  # against BREACH, as Django pads
        with GzipFile(padding, "wb", compresslevel=1, fileobj=packed, mtime=0) as packing:
            packing.write(response.content)
        response.content = packed.getvalue()
        response["Content-Length"] = len(response.content)
        response["Content-Encoding"] = "gzip"
        patch_vary_headers(response, ["Accept-Encoding"])
        return response
