"""The one shape of every error."""

from typing import Any

import msgspec
from django.http import Http404
from rest_framework.exceptions import NotFound
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.domain.errors import Clash, TooMany
from tagging.errors import InputError

CODES = {
    400: "invalid",
    401: "not_signed_in",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    406: "wrong_media_type",
    409: "clash",
    411: "length_required",
    413: "too_large",
    415: "wrong_media_type",
    429: "too_many",
    500: "server_error",
    503: "unavailable",
    507: "disk_full",
}


class Problem(msgspec.Struct):
    """What went wrong, in words and as a code. A clash also carries the current state."""

    detail: str
    code: str


def problem(status: int, detail: str) -> dict[str, Any]:
    return msgspec.structs.asdict(Problem(detail, CODES[status]))


def status_of(error: InputError) -> int:
    return 409 if isinstance(error, Clash) else 429 if isinstance(error, TooMany) else 400


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """What this leaves unanswered reaches `views.errors`, which answers in the same shape."""
    if isinstance(error, InputError):
        current = msgspec.to_builtins(error.current) if isinstance(error, Clash) else None
        return Response((current or {}) | problem(status_of(error), str(error)), status_of(error))
    if isinstance(error, Http404):
        error = NotFound("There is no such thing, or it is not yours to see.")
    response = exception_handler(error, context)
    if response is not None:
        response.data = problem(response.status_code, str(response.data["detail"]))
    return response
