"""Running things in processes of their own, so that each one's peak memory is its own."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from annotation.commands._running import SOME_REJECTED, open_database
from benchmarks.scale.report import Usage

ROOT = Path(__file__).parents[2]


def apart(function: str, *given: object) -> Any:
    """Call a function of this package, named as "module:name", once Django has started."""
    with ProcessPoolExecutor(1, get_context("spawn"), open_database) as pool:
        return pool.submit(_call, function, *given).result()


def _call(function: str, *given: object) -> Any:
    try:
        return resolve_name(f"{__package__}.{function}")(*given)
    except Exception as error:  # which the parent, having no Django, may not be able to unpickle
        raise AssertionError(repr(error)) from error


def command(line: str, folder: Path) -> Usage:
    words, began = [sys.executable, "-m", "annotation", *line.split()[1:]], time.perf_counter()
    with TemporaryFile() as said:
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        process = subprocess.Popen(
            words, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=said, stderr=said
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        assert process.returncode in (0, SOME_REJECTED), said.read()[-500:].decode(errors="replace")
    return Usage.of(time.perf_counter() - began, used)


@contextmanager
def on_a_copy() -> Iterator[Path]:
    """Point new processes at a copy of the installation, and give a folder for their files."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        home = shutil.copytree(os.environ["GOLDSPAN_HOME"], Path(folder, "home"))
        variables = {"GOLDSPAN_HOME": str(home)}
        if url := os.environ.get("GOLDSPAN_DATABASE_URL"):
            name = urlsplit(url).path.lstrip("/")
            copy = f"{name}_{os.getpid()}"
            apart("processes:administer", f"CREATE DATABASE {copy} TEMPLATE {name}")
            stack.callback(apart, "processes:administer", f"DROP DATABASE {copy} WITH (FORCE)")
            variables["GOLDSPAN_DATABASE_URL"] = urlsplit(url)._replace(path=copy).geturl()
        with patch.dict(os.environ, variables):
            yield Path(folder)


def administer(sql: str) -> None:
    from django.db import connection

    connection.cursor().execute(sql)
