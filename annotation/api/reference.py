"""The API's description and its pages. They hold nothing of any project, so anyone may read."""

from functools import cache

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.site.middleware import CONTENT_POLICY


@cache
def document() -> bytes:
    from drf_spectacular.generators import SchemaGenerator

    generate = SchemaGenerator().get_schema  # type: ignore[no-untyped-call]
    return msgspec.json.encode(generate(public=True))  # type: ignore[no-untyped-call]


def description(request: HttpRequest) -> HttpResponse:
    return HttpResponse(document(), content_type="application/json")


def reference(request: HttpRequest) -> HttpResponse:
    response = render(request, "api_reference.html")
    # Swagger UI's style sheet carries its icons inside itself.
    response["Content-Security-Policy"] = f"{CONTENT_POLICY}; img-src 'self' data:"
    return response


urlpatterns = [
    path("openapi.json", description, name="description"),
    path("", reference, name="reference"),
]
