"""The one shape of every error."""

from typing import Any

import msgspec
from django.core.exceptions import RequestDataTooBig
from django.http import Http404
from rest_framework.exceptions import NotFound
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.domain.errors import Clash
from tagging.errors import InputError

CODES = {
    400: "invalid",
    401: "not_signed_in",
    403: "forbidden",
    404: "not_found",
    409: "clash",
    413: "too_large",
    429: "too_many",
}


class Problem(msgspec.Struct):
    """What went wrong, in words and as a code. A clash also carries the current state."""

    detail: str
    code: str


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Clash):
        return _answer(409, str(error), msgspec.to_builtins(error.current) or {})
    if isinstance(error, InputError):
        return _answer(400, str(error))
    if isinstance(error, RequestDataTooBig):
        return _answer(413, "The request's body is past the limit of 32 MB.")
    if isinstance(error, Http404):
        error = NotFound("There is no such thing, or it is not yours to see.")
    response = exception_handler(error, context)
    if response is not None:
        response.data = _answer(response.status_code, str(response.data["detail"])).data
    return response


def _answer(status: int, detail: str, current: dict[str, Any] | None = None) -> Response:
    problem = Problem(detail, CODES.get(status, "invalid"))
    return Response((current or {}) | msgspec.structs.asdict(problem), status)
