"""Logs as JSON lines that hold nobody's text.

An exception's message can quote a document, and a query string can hold a search or a key. So an
exception is logged by its type, code and place, and a request by its route.
"""

import json
import logging
import re
import signal
import time
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from annotation.site import outages
from annotation.site.middleware import Handler

logger = logging.getLogger("annotation.requests")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _message(record),
        }
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            line |= _about(request) | {"status": getattr(record, "status_code", None)}
        if record.exc_info and record.exc_info[1]:
            line["errors"] = list(_errors(record.exc_info[1]))
        return json.dumps(line | getattr(record, "figures", {}))


def request_log(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = respond(request)
        figures = {"ms": round(1000 * (time.perf_counter() - began), 1)}
        more = {"request": request, "status_code": response.status_code, "figures": figures}
        logger.info("Answered.", extra=more)
        return response

    return middleware


def _message(record: logging.LogRecord) -> str:
    """A library's message is given without the values that might be anything."""
    if record.name.startswith("annotation."):
        return record.getMessage()
    if not isinstance(record.msg, str) or hasattr(record, "request"):
        return "Failed."
    if record.name == "py.warnings":  # its place and its category
        return ": ".join(record.getMessage().split(": ")[:2])
    if not record.args:
        return re.split(r"""["“?\n]|: |\B'""", record.msg)[0]
    values = iter(record.args if isinstance(record.args, tuple) else ())
    return re.sub(r"%(\(\w+\))?[\d.]*[a-z]", lambda _: _harmless(next(values, None)), record.msg)


def _harmless(value: object) -> str:
    is_signal = isinstance(value, str) and value in signal.Signals.__members__
    return str(value) if is_signal or isinstance(value, int | float) else "…"


def _about(request: HttpRequest) -> dict[str, Any]:
    match = request.resolver_match
    ids = {k: v for k, v in match.kwargs.items() if isinstance(v, int)} if match else {}
    return {"method": request.method, "route": match and f"/{match.route}", **ids}


def _errors(error: BaseException | None) -> Iterator[dict[str, Any]]:
    """The error, and then those that it came of."""
    while error:
        frames = traceback.walk_tb(error.__traceback__)
        yield {
            "type": f"{type(error).__module__}.{type(error).__qualname__}",
            "code": outages.code_of(error),
            "at": [f"{f.f_globals.get('__name__')}:{n} {f.f_code.co_name}" for f, n in frames],
        }
        error = error.__context__
