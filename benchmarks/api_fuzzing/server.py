"""A server that runs each request's jobs, and then undoes it: every call meets the same rows."""

import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import BufferingHandler
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.conf import settings
from django.core import signals
from django.core.cache import cache
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection, transaction
from django.test import TestCase
from django.test.utils import setup_test_environment
from django.urls import Resolver404, resolve

from annotation.models import Job
from tests.building import run_jobs
from tests.routes import routes


@contextmanager
def empty_installation() -> Iterator[None]:
    setup_test_environment()
    settings.HOME /= "files"  # apart from SQLite's
    settings.HOME.mkdir()
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        yield
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


class Quiet(WSGIRequestHandler):
    def log_message(self, *words: object) -> None:
        pass


class Undoing:
    def __init__(self) -> None:
        self._site = get_wsgi_application()
        self._files = shutil.copytree(settings.HOME, settings.HOME.with_name("kept"))
        self._server = make_server("127.0.0.1", 0, self.answer, handler_class=Quiet)
        self._server.timeout = 0.2
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._sent, self._accepted = 0, Counter()
        self._logged = BufferingHandler(capacity=10**9)
        logging.basicConfig(handlers=[self._logged, logging.StreamHandler()], force=True)
        for signal in (signals.request_started, signals.request_finished):
            signal.disconnect(close_old_connections)  # which would end the transaction

    def serve_while(self, wanted: Callable[[], bool]) -> None:
        with self._server:
            while wanted():
                self._server.handle_request()

    def report(self) -> bool:
        """Whether every call was reached, and no request or job crashed."""
        calls = [(m, name) for _, name, is_call, methods in routes() if is_call for m in methods]
        calls.sort(key=self._accepted.__getitem__)
        fewest = ", ".join(f"{' '.join(call)} ({self._accepted[call]})" for call in calls[:10])
        crashes = sum(record.levelno >= logging.ERROR for record in self._logged.buffer)
        print(f"{self._sent:,} requests to {len(calls)} calls: {self._accepted.total():,} accepted")
        print(f"Crashes: {crashes}. The calls that accepted fewest: {fewest}.")
        return self._accepted[calls[0]] > 0 and not crashes

    def answer(self, environ, start_response) -> list[bytes]:
        method = environ["REQUEST_METHOD"]
        environ.pop("wsgi.file_wrapper", None)  # so that a download is a response like any other
        with transaction.atomic():
            with TestCase.captureOnCommitCallbacks(execute=True):
                with transaction.atomic(), closing(self._site(environ, start_response)) as response:
                    content = b"".join(response)
                    transaction.set_rollback(response.status_code >= 500)  # it may be broken
                # Erasing ends with a VACUUM, which no transaction allows.
                Job.objects.filter(kind__startswith="operating.erasing.").delete()
                run_jobs()
            if method != "GET" and response.status_code < 300:
                connection.check_constraints()  # as a commit would
            transaction.set_rollback(True)
        cache.clear()
        if method != "GET":
            shutil.rmtree(settings.HOME)
            shutil.copytree(self._files, settings.HOME)
        self._sent += 1
        with suppress(Resolver404):
            call = method, resolve(environ["PATH_INFO"]).url_name
            self._accepted[call] += response.status_code < 300
        return [content]
