"""The real program in processes of its own, on whichever database and broker the run was given."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

PROGRAM = [sys.executable, "-m", "annotation"]
ROOT = Path(__file__).parents[1]
SERVERS = ("GOLDSPAN_DATABASE_URL", "GOLDSPAN_REDIS_URL")


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Installation:
    def __init__(self, home, *, alone=False):
        """`alone` puts it on SQLite and the embedded worker, whatever the run was given."""
        self.home = home
        given = {k: v for k, v in os.environ.items() if not (alone and k in SERVERS)}
        self.env = given | {
            "GOLDSPAN_HOME": str(home),
            "DJANGO_SETTINGS_MODULE": "annotation.site.settings",
            "PYTHONPATH": str(ROOT),
        }
        self.processes = []
        self._server_url = self.env.get("GOLDSPAN_DATABASE_URL")
        self._database = f"goldspan_{secrets.token_hex(6)}"

    def __enter__(self):
        if self._server_url:
            self._administer(f"CREATE DATABASE {self._database}")
            url = urlsplit(self._server_url)._replace(path=self._database)
            self.env["GOLDSPAN_DATABASE_URL"] = url.geturl()
        if broker := self.env.get("GOLDSPAN_REDIS_URL"):
            number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
            self.env["GOLDSPAN_REDIS_URL"] = urlsplit(broker)._replace(path=number).geturl()
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.send_signal(signal.SIGTERM)
        for process in self.processes:
            process.wait(30)
        if self._server_url:
            self._administer(f"DROP DATABASE {self._database} WITH (FORCE)")

    def run(self, *words, status=0, stdin=""):
        command = [*PROGRAM, *map(str, words)]
        done = subprocess.run(command, env=self.env, input=stdin.encode(), capture_output=True)
        assert done.returncode == status, done.stderr.decode()
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def start(self, *words):
        """Start a command that goes on running, and give the file of its output."""
        log = self.home.parent / f"{self.home.name}-{len(self.processes)}.log"
        with log.open("w") as output:
            command = [*PROGRAM, *map(str, words)]
            self.processes.append(
                subprocess.Popen(
                    command, env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
                )
            )
        return log

    def serve(self, port=0):
        """Start the server, and a worker where Redis is set, and give the server's address."""
        log = self.start("serve", "--port", port)
        url = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        if self.env.get("GOLDSPAN_REDIS_URL"):
            self.start("worker")
        return url

    def _administer(self, statement):
        with psycopg.connect(self._server_url, autocommit=True) as connection:
            connection.execute(statement)
