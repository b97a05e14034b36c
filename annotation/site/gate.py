"""What is refused before any page or call sees it."""

import math
import time
from collections import Counter
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict

from annotation.api.errors import status_of
from annotation.fields import LARGEST_NUMBER, NUL_REFUSED
from annotation.site.middleware import Handler
from annotation.views.errors import BODY_LIMIT, is_api, refusal
from tagging import limits
from tagging.errors import InputError

MOST_REQUESTS = 5_000  # from one caller to one web process, in a period
PERIOD_SECONDS = 10


class Gate:
    def __init__(self, respond: Handler) -> None:
        self._respond = respond
        self._period = 0
        self._requests: Counter[int] = Counter()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self._too_fast(request) or _too_large(request) or self._respond(request)

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, in_path: dict[str, Any]
    ) -> HttpResponse | None:
        """No page needs to think of what a database cannot be asked for."""
        if any(isinstance(part, int) and part > LARGEST_NUMBER for part in in_path.values()):
            raise Http404
        # A call reads its body only once it knows who is calling, and checks it then.
        fields = [request.GET] if is_api(request) else [request.GET, request.POST]
        if "\0" in request.path or any(map(_holds_nul, fields)):
            return refusal(request, 400, NUL_REFUSED)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return refusal(request, status_of(error), str(error))
        return None

    def _too_fast(self, request: HttpRequest) -> HttpResponse | None:
        """Stops a runaway script. It counts in memory, which costs no query and needs no Redis."""
        period, gone = divmod(time.monotonic(), PERIOD_SECONDS)
        if period != self._period:
            self._period, self._requests = int(period), Counter()
        meta = request.META
        caller = hash(
            meta.get("HTTP_AUTHORIZATION")
            or request.COOKIES.get(settings.SESSION_COOKIE_NAME)
            or (meta.get("REMOTE_ADDR"), meta.get("HTTP_X_FORWARDED_FOR"))
        )
        self._requests[caller] += 1
        if self._requests[caller] <= MOST_REQUESTS:
            return None
        wait = math.ceil(PERIOD_SECONDS - gone)
        limit = f"{MOST_REQUESTS:,} requests in {PERIOD_SECONDS} s"
        response = refusal(request, 429, f"That is past the limit of {limit}. Wait {wait} s.")
        response["Retry-After"] = wait
        return response


def _too_large(request: HttpRequest) -> HttpResponse | None:
    """By the stated length, so before a byte is read."""
    stated = request.META.get("CONTENT_LENGTH") or ""
    if not stated.isdecimal():
        if "Transfer-Encoding" in request.headers:  # Django would take the body for empty
            return refusal(request, 411, "Send the body with a Content-Length, not in chunks.")
        return None
    if int(stated) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return None
    # Files go to disk as they arrive, so a stranger may not send any.
    known = is_api(request) or request.user.is_authenticated
    if not (known and request.content_type == "multipart/form-data"):
        return refusal(request, 413, f"{BODY_LIMIT} Only an upload of files may be larger.")
    if int(stated) > limits.UPLOAD_BYTES:
        limit = f"{limits.UPLOAD_BYTES // 10**6:,} MB"
        return refusal(request, 413, f"The upload is past the limit of {limit}. Send it in parts.")
    return None


def _holds_nul(fields: QueryDict) -> bool:
    return any("\0" in text for name, values in fields.lists() for text in (name, *values))
