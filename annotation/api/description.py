"""The OpenAPI description, made from the same Structs that the calls read and write."""

import json
from collections.abc import Callable
from typing import Any, TypeVar, get_origin

import msgspec
from drf_spectacular.utils import OpenApiParameter, extend_schema

from annotation.api.errors import Problem
from annotation.api.paging import Page, Paged

F = TypeVar("F", bound=Callable[..., Any])

_components: dict[str, Any] = {}


def described(
    name: str,
    *,
    body: Any = None,
    query: type[msgspec.Struct] | None = None,
    returns: Any = None,
    status: int = 200,
    files: bool = False,
    or_nothing: bool = False,
) -> Callable[[F], F]:
    """Describe a call. Its docstring is its explanation; `returns=bytes` means a download.

    `or_nothing` is for a call that may also answer 204. A `Page` brings its own query fields.
    """
    request = None
    if files:
        upload = {"type": "array", "items": {"type": "string", "format": "binary"}}
        properties = {"file": upload, **(_fields(body)["properties"] if body else {})}
        request = {"multipart/form-data": {"type": "object", "properties": properties}}
    elif body:
        request = {"application/json": _schema(body)}
    responses: dict[Any, Any] = {"4XX": _schema(Problem), "5XX": _schema(Problem)}
    if or_nothing:
        responses[204] = None
    if returns is bytes:
        responses[status, "application/octet-stream"] = {"type": "string", "format": "binary"}
    else:
        responses[status] = _schema(returns) if returns else None
    shapes = [query, Paged if get_origin(returns) is Page else None]
    parameters = [
        OpenApiParameter(field, schema, required=field in fields.get("required", ()))
        for fields in map(_fields, filter(None, shapes))
        for field, schema in fields["properties"].items()
    ]

    def describe(call: F) -> F:
        subject = call.__module__.rpartition(".")[2]
        return extend_schema(name, parameters, request, responses, tags=[subject])(call)

    return describe


def add_components(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    schemas = json.dumps(dict(sorted(_components.items())))
    result.setdefault("components", {})["schemas"] = json.loads(schemas, object_hook=_as_list)
    return result


def _as_list(schema: dict[str, Any]) -> dict[str, Any]:
    """A pair of numbers as a list of two: many tools cannot read the description of a tuple."""
    parts = schema.get("prefixItems")
    if parts and all(part == parts[0] for part in parts):
        schema["items"] = schema.pop("prefixItems")[0]
    return schema


def _schema(shape: Any) -> dict[str, Any]:
    template = "#/components/schemas/{name}"
    (schema,), components = msgspec.json.schema_components([shape], ref_template=template)
    for name, component in components.items():
        if _components.setdefault(name, component) != component:
            raise TypeError(f"Two different Structs of the API are called {name}.")
    return schema


def _fields(shape: Any) -> dict[str, Any]:
    fields: dict[str, Any] = _components[_schema(shape)["$ref"].rpartition("/")[2]]
    return fields
