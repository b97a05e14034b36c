"""JSON in and out. Bodies are msgspec Structs: serializers are too slow for thousands of spans."""

import re
from collections.abc import Mapping
from typing import IO, Any, TypeVar

import msgspec
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from tagging import limits
from tagging.errors import InputError

T = TypeVar("T")

LARGEST_NUMBER = 2**63 - 1  # that the databases hold
NUL_REFUSED = "The request holds a NUL character, which cannot be stored."
_TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels."
_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")


class Parser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = parser_context["request"].body  # unlike the stream, held to the size limit
        if _NUL.search(content):
            raise ParseError(NUL_REFUSED)
        try:
            data = msgspec.json.decode(content)
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(f"The body is not JSON that can be read: {error}") from None
        _check_sizes(data)
        return data


class Renderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else msgspec.json.encode(data)


def body(request: Request, shape: type[T]) -> T:
    """The JSON body, or a form's fields, as `shape`."""
    if hasattr(request.data, "dict"):
        return from_text(request.POST.dict(), shape)
    return _convert(request.data, shape, strict=True)


def query(request: Request, shape: type[T]) -> T:
    return from_text(request.query_params.dict(), shape)


def from_text(fields: Mapping[str, Any], shape: type[T]) -> T:
    """Fields that are all text, of which the empty ones count as left out."""
    if any("\0" in value for value in fields.values()):
        raise InputError(NUL_REFUSED)
    made = _convert({name: value for name, value in fields.items() if value}, shape, strict=False)
    _check_sizes(msgspec.to_builtins(made))
    return made


def _check_sizes(data: Any) -> None:
    """Refuse what is too deep to handle, and a number that would fail in a query."""
    level = [[data]]
    for _ in range(limits.JSON_DEPTH + 1):
        deeper: list[Any] = []
        for each in level:
            for child in each.values() if isinstance(each, dict) else each:
                if isinstance(child, int):
                    if abs(child) > LARGEST_NUMBER:
                        raise InputError(f"A number is past the limit of {LARGEST_NUMBER:,}.")
                elif isinstance(child, (dict, list, tuple)) and child:
                    deeper.append(child)
        if not (level := deeper):
            return
    raise InputError(_TOO_DEEP)


def _convert(data: Any, shape: type[T], *, strict: bool) -> T:
    try:
        return msgspec.convert(data, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`")) from None
