"""One tool's turn: its server, the projects that the steps work on, and where its figures go."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

import requests
from playwright.sync_api import TimeoutError as PageTimeout

from benchmarks.peers import workload
from benchmarks.peers.report import Report
from benchmarks.peers.tool import PATIENCE, Person, Project, Tool, wait_until
from benchmarks.peers.workload import Document


class Repeats(NamedTuple):
    export_again_under: int  # seconds
    openings: int
    spans: int
    submits: int

    def __str__(self) -> str:
        exports = f"3 exports (1 past {self.export_again_under} s)"
        return f"{exports}, {self.openings} openings, {self.spans} spans, {self.submits} submits"


FULL, QUICK = Repeats(60, 5, 7, 10), Repeats(5, 3, 3, 5)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def check(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise ValueError(f"{found} {what}, where {wanted} were wanted")


class Trial:
    def __init__(self, tool: Tool, report: Report, repeats: Repeats) -> None:
        self.tool, self.report, self.repeats = tool, report, repeats
        self.short = workload.documents("short")
        self._numbers = itertools.count(1)
        tool.prepare()
        self.start_seconds = seconds_of(self._start)
        tool.admin = tool.sign_in("admin")
        self.record("Repeats", str(repeats))

    def _start(self) -> None:
        def answers() -> bool:
            with suppress(requests.RequestException):
                return Person(self.tool.server.url).request("GET", self.tool.first_page).ok
            return False

        self.tool.start()
        wait_until(answers)

    def record(self, row: str, value: Any) -> None:
        self.report.add(self.tool.name, row, value)

    @contextmanager
    def attempt(self, row: str) -> Iterator[None]:
        """A failure is written in this row, and the run goes on."""
        self.report.drop(self.tool.name, row)
        try:
            yield
        except (TimeoutError, PageTimeout, requests.Timeout):
            self.record(row, f"over {PATIENCE} s")
        except Exception as error:
            self.record(row, f"failed: {error!r:.200}")

    @contextmanager
    def watching_memory(self, job: str) -> Iterator[None]:
        memory, over = self.tool.server.memory, threading.Event()
        seen = [memory()]

        def watch() -> None:
            while not over.wait(0.25):
                seen.append(memory())

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            over.set()
        row = f"Peak memory in {job} (and before it), MB"
        self.record(row, f"{max(seen):,.0f} ({seen[0]:,.0f})")

    def new_project(self) -> Project:
        return self.tool.add_project(f"project-{next(self._numbers)}")

    def new_annotator(self, project: Project) -> Person:
        return self.tool.add_annotator(f"annotator{next(self._numbers)}", project)

    def new_queue(self) -> Project:
        """A project of the short documents, without their spans."""
        project = self.new_project()
        self.tool.load(project, [Document(each.text, []) for each in self.short])
        self.tool.postgres.analyze()
        return project

    @cached_property
    def annotated(self) -> Project:
        """The project of the short documents with their spans. Making it is a measurement."""
        project = self.new_project()

        def load() -> None:
            self.tool.load(project, self.short)
            check("documents", self.tool.list_documents(project), len(self.short))

        with self.watching_memory("import"):
            self.record("Import 10,000 annotated documents, s", seconds_of(load))
        self.tool.postgres.analyze()
        return project
