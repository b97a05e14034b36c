"""Whether workers are there. Each touches files in the shared home, so a page asks at no cost."""

import socket
import time
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

SECONDS = 2.0  # between signs of life
SILENCE = 15.0
NO_REDIS = "redis-is-down"


def expect(queues: Iterable[str]) -> None:
    """A server does so as it starts, which gives the workers a moment to come."""
    for queue in queues:
        _touch(queue)


def show(queues: Iterable[str]) -> None:
    """A worker's sign of life. The file named for its machine is for a container's health check."""
    for name in [f"on-{socket.gethostname()}", *(queues if redis_answers() else [NO_REDIS])]:
        _touch(name)


def silence(name: str) -> float | None:
    """For how many seconds there has been no sign. None if there never was one."""
    try:
        return time.time() - (_folder() / name).stat().st_mtime
    except FileNotFoundError:
        return None


def is_missing(queue: str) -> bool:
    """Without Redis, the taggers' worker is started only once it is needed."""
    return (queue == "default" or bool(settings.REDIS_URL)) and (silence(queue) or 0) > SILENCE


def cause() -> str:
    cut_off = (seconds := silence(NO_REDIS)) is not None and seconds < SILENCE
    return "The workers cannot reach Redis" if cut_off else "No worker is running"


def redis_answers() -> bool:
    """True also where none is needed."""
    if not settings.REDIS_URL:
        return True
    import redis

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


def _folder() -> Path:
    return Path(settings.HOME, "workers")


def _touch(name: str) -> None:
    _folder().mkdir(exist_ok=True)
    (_folder() / name).touch()
