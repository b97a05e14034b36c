"""What every response gets."""

import gzip
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils import text

Handler = Callable[[HttpRequest], HttpResponseBase]

CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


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
        return super().process_response(request, response)


def _gzip_quickly(content: bytes, compresslevel: int, mtime: int) -> bytes:
    return gzip.compress(content, 1, mtime=mtime)


# Django has no setting for the level. Its own takes five times as long, for a tenth fewer bytes,
# which is a fair share of the time that a long document takes to open.
text.gzip_compress = _gzip_quickly  # type: ignore[attr-defined]
