"""PostgreSQL and Redis on loopback, started here so that they can be killed. Linux only."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.installation import wait_for

POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
AT_HAND = bool(POSTGRES and shutil.which("redis-server"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children_of(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return []


def family_of(pid):
    return [pid, *(each for child in children_of(pid) for each in family_of(child))]


def kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Server:
    def __init__(self, within=None):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="goldspan-server-", dir=within))
        self.options = QUIET | {"cwd": self.folder}
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(30)
        shutil.rmtree(self.folder)

    def start(self):
        def up():
            # PostgreSQL will not start until the last of its killed processes has gone.
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(self.command, **self.options)
            return self.answers()

        wait_for(up)

    def answers(self):
        return is_listening(self.port)

    def kill(self):
        kill(family_of(self.process.pid))
        self.process.wait()


class Redis(Server):
    def __init__(self, command=("redis-server", "--save", "")):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.command = [*command, "--bind", "127.0.0.1", "--port", str(self.port)]


class Postgres(Server):
    def __init__(self, password=None, disk=None):
        super().__init__(disk)
        self.url = f"postgres://goldspan@127.0.0.1:{self.port}/postgres"
        self.password = password
        (self.folder / "password").write_text(password or "unused")
        if os.getuid() == 0:  # which PostgreSQL refuses to be
            shutil.chown(self.folder, "postgres")
            self.options |= {"user": "postgres"}
        way_in = ["-A", "scram-sha-256" if password else "trust", "--pwfile", "password"]
        making = ["-U", "goldspan", "-E", "UTF8", "--locale", "C.UTF-8", "data"]
        # What a killed process has written is kept without fsync. Only a power cut needs that.
        making += [] if disk else ["--no-sync"]
        subprocess.run([POSTGRES / "initdb", *way_in, *making], check=True, **self.options)
        place = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.command = [POSTGRES / "postgres", *place, "-c", f"fsync={bool(disk)}"]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, password=self.password):
            return True
        return False
