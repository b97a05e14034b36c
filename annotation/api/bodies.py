"""JSON in and out. Bodies are msgspec Structs: serializers are too slow for thousands of spans."""

from typing import IO, Any, TypeVar

import msgspec
from django.http import QueryDict
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from annotation.fields import NUL_REFUSED, check_sizes, convert, posted
from tagging import storable

T = TypeVar("T")


class Parser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = parser_context["request"].body  # unlike the stream, held to the size limit
        if storable.holds_nul(content):
            raise ParseError(NUL_REFUSED)
        try:
            data = msgspec.json.decode(content)
        except RecursionError:
            raise ParseError(storable.TOO_DEEP) from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(f"The body is not JSON that can be read: {error}") from None
        check_sizes(data)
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
    if isinstance(request.data, QueryDict):
        return posted(request, shape)
    return convert(request.data, shape)
