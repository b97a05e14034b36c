"""`goldspan serve`: the web processes and, without Redis, the embedded workers."""

import gc
import logging
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from annotation.models import Job
from annotation.site import presence
from annotation.site.wsgi import application
from tagging.errors import InputError

THREADS = 4  # a process; a download or an upload holds one for as long as it lasts


class Log(Logger):  # type: ignore[misc]
    """Gunicorn's messages go the way of all others, since they can hold a query string."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, processes: int) -> None:
        self.options = {
            "bind": f"fd://{listener.fileno()}",
            "workers": processes,
            "threads": THREADS,
            "logger_class": Log,
            # Longer than clients keep an idle connection, or one could send as it is being closed.
            "keepalive": 75,
            "graceful_timeout": 3,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        return application


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from error


def serve(listener: socket.socket, *, processes: int, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted."""
    # Each file of an upload is open until the last has come, and the usual allowance is 1,024.
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    get_resolver().reverse_dict  # noqa: B018  loads every page once, for all processes to share
    connection.close()
    presence.expect(Job.Queue.values)
    lifeline, held = os.pipe()
    gc.freeze()  # so that no process walks through all that again, or copies it
    web = os.fork()
    if web == 0:
        try:
            os.close(held)
            threading.Thread(target=_stop_once_cut, args=(lifeline,), daemon=True).start()
            WebServer(listener, processes).run()
        finally:
            os._exit(0)  # only the parent cleans up
    listener.close()
    on_ready()
    _supervise(web)


def _stop_once_cut(lifeline: int) -> None:
    """The read returns once the parent is gone, however it went. The port is then set free."""
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _supervise(web: int) -> None:
    """Keep the embedded workers running for as long as the web server is."""
    stopping = threading.Event()

    def stop(number: int, frame: FrameType | None) -> None:
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    workers: dict[str, subprocess.Popen[bytes]] = {}
    serving = True
    while not stopping.is_set() and (serving := not os.waitpid(web, os.WNOHANG)[0]):
        for queue in _queues_to_work():
            if queue not in workers or workers[queue].poll() is not None:
                workers[queue] = _start_worker(queue)
        stopping.wait(0.5)
    for worker in workers.values():
        worker.kill()  # jobs are idempotent, and the next start picks them up
        worker.wait()
    if serving:
        os.kill(web, signal.SIGTERM)
        os.waitpid(web, 0)
    elif not stopping.is_set():
        raise InputError("The web server's process has stopped.")


def _queues_to_work() -> list[str]:
    """The taggers' worker is large, so it starts only once it is needed."""
    if settings.REDIS_URL:
        return []
    try:
        if Job.objects.filter(state=Job.State.QUEUED, queue=Job.Queue.TAGGERS).exists():
            return list(Job.Queue.values)
    except Error:
        connection.close()
    return [Job.Queue.DEFAULT]


def _start_worker(queue: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "annotation", "worker", "--queue", queue]
    return subprocess.Popen([*command, "--parent", str(os.getpid())], start_new_session=True)
