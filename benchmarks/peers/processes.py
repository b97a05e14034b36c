"""What runs under PEERS_DIR: virtual environments, a throwaway PostgreSQL, and the servers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(os.environ.get("PEERS_DIR") or Path(tempfile.gettempdir(), "goldspan-peers")).resolve()
WEB_PROCESSES = 2


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Environment:
    """A virtual environment that holds one tool and nothing else."""

    def __init__(self, name: str) -> None:
        self.path = ROOT / name
        self.packages = self.path / f"lib/python3.{sys.version_info.minor}/site-packages"

    def versions(self) -> dict[str, str]:
        found = metadata.distributions(path=[str(self.packages)])
        return {each.name.lower(): each.version for each in found}

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.packages.rglob("*") if path.is_file())

    def install(self, *requirements: str) -> None:
        print(f"Installing {requirements[0]}", file=sys.stderr)
        if not self.path.exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.path], check=True)
        pip = [sys.executable, "-m", "pip", "--python", self.path / "bin/python", "install"]
        subprocess.run([*pip, "--quiet", *requirements], check=True, env=_without_our_path())


def _without_our_path() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


class Postgres:
    """One cluster for all the tools, with the default settings: every commit reaches the disk."""

    def __init__(self) -> None:
        self.port = free_port()
        self._data = Path(tempfile.mkdtemp(prefix="postgres-", dir=ROOT))
        self._client = ("-h", "127.0.0.1", "-p", str(self.port), "-U", "peers")
        self._owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._programs = os.environ.get("PG_BIN") or subprocess.getoutput("pg_config --bindir")

    def __enter__(self) -> "Postgres":
        if self._owner:
            ROOT.chmod(0o755)
            shutil.chown(self._data, self._owner)
        self._run("initdb", "-D", self._data, "-U", "peers", "-A", "trust", "--locale", "C.UTF-8")
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "-D", self._data, "-l", self._data / "log", "-o", options)
        return self

    def __exit__(self, *_: object) -> None:
        self._run("pg_ctl", "stop", "-D", self._data, "-m", "immediate")
        shutil.rmtree(self._data)

    def new_database(self, name: str) -> str:
        self._run("createdb", *self._client, name)
        return f"postgres://peers@127.0.0.1:{self.port}/{name}"

    def analyze(self) -> None:
        """So that no figure hangs on when autovacuum happens to wake."""
        self._run("vacuumdb", *self._client, "--all", "--analyze-only")

    def _run(self, program: str, *arguments: Any) -> None:
        command = [Path(self._programs, program), *arguments]
        subprocess.run(command, user=self._owner, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


class Server:
    """A tool's processes, which see only the variables given here, and write to one log."""

    def __init__(self, name: str, environment: Environment) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = Path(tempfile.mkdtemp(prefix=f"{name}-data-", dir=ROOT))
        self.log = ROOT / f"{name}.log"
        self.variables = {
            "PATH": f"{environment.path}/bin:{os.defpath}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
        }
        self._started: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> "Server":
        self.log.write_text("")
        return self

    def __exit__(self, *_: object) -> None:
        everyone = self._processes()
        for process in self._started:
            process.send_signal(signal.SIGTERM)
        for straggler in psutil.wait_procs(everyone, timeout=5)[1]:
            with suppress(psutil.NoSuchProcess):
                straggler.kill()
        shutil.rmtree(self.home)

    def run(self, *command: Any, stdin: str = "") -> None:
        with self._options() as options:
            subprocess.run(command, input=stdin.encode(), check=True, **options)

    def start(self, *command: Any) -> None:
        with self._options() as options:
            self._started.append(subprocess.Popen(command, stdin=subprocess.DEVNULL, **options))

    def memory(self) -> float:
        """The proportional set size of all its processes, workers included, in MB."""
        total = 0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6

    def _processes(self) -> list[psutil.Process]:
        parents = [psutil.Process(each.pid) for each in self._started]
        return parents + [child for each in parents for child in each.children(recursive=True)]

    @contextmanager
    def _options(self) -> Iterator[Mapping[str, Any]]:
        with self.log.open("ab") as log:
            yield {"env": self.variables, "cwd": self.home, "stdout": log, "stderr": log}
