"""Refusals and failures: a page for a person, and the API's one shape for a program."""

import sys

from django.conf import settings
from django.core import exceptions
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotation.api.errors import problem
from annotation.site import outages

PAGE = "refused.html"
BODY_LIMIT = f"The request is past the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB."
REASONS: dict[type[Exception], tuple[int, str]] = {
    exceptions.RequestDataTooBig: (413, f"{BODY_LIMIT} Send it as a file."),
    exceptions.TooManyFilesSent: (
        413,
        f"That is past the limit of {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Send a zip.",
    ),
    exceptions.TooManyFieldsSent: (
        413,
        f"That is past the limit of {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields.",
    ),
    exceptions.DisallowedHost: (400, "To use this address, the server needs it in GOLDSPAN_URL."),
}


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    """It reads neither the session nor the database, so it can be given at any point."""
    if is_api(request):
        return JsonResponse(problem(status, detail), status=status)
    title = "Something went wrong" if status >= 500 else "That cannot be done"
    return HttpResponse(render_to_string(PAGE, {"title": title, "detail": detail}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, *REASONS.get(type(exception), (400, "The request cannot be read.")))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "The form is out of date, or came from another site. Go back, reload and try again."
    return refusal(request, 403, f"{detail} ({reason})")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = f"{exception} An admin can change your role."
    return render(request, PAGE, {"title": "Not for your role", "detail": detail}, status=403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return refusal(request, 404, "There is no such call, or no such thing.")
    detail = "There is no such page, or it belongs to a project that you are not in."
    return render(request, PAGE, {"title": "Not found", "detail": detail}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := outages.behind(sys.exception()):
        response = refusal(request, outage.status, f"{outage.words} Try again in a moment.")
        response["Retry-After"] = 2
        return response
    detail = "The server could not finish this. All that was saved is safe. Its log has the cause."
    return refusal(request, 500, detail)
