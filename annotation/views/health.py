"""For whatever watches the server: whether it is alive, and whether it can serve."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import path

from annotation.domain.operating import checkup
from annotation.models import Job, Project
from annotation.site import presence


def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


def ready(request: HttpRequest) -> JsonResponse:
    """People can annotate without workers, so those are reported but decide nothing."""
    needed = {"database": _database_answers(), "disk": checkup.free_bytes() >= checkup.NO_ROOM}
    is_ready = all(needed.values())
    workers = not any(map(presence.is_missing, Job.Queue.values))
    state = {"ready": is_ready, **needed, "workers": workers}
    return JsonResponse(state, status=200 if is_ready else 503)


def _database_answers() -> bool:
    try:
        Project.objects.exists()
    except Error:
        return False
    return True


urlpatterns = [path("healthz", alive, name="healthz"), path("readyz", ready, name="readyz")]
