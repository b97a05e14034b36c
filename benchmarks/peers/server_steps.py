"""The steps that need no browser."""

import re
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from benchmarks.peers.processes import Environment
from benchmarks.peers.report import RATE, spread
from benchmarks.peers.tool import Project, Task
from benchmarks.peers.trial import Trial, check, seconds_of
from benchmarks.peers.workload import SOUGHT

WARM_UPS = 3
CROWD, CROWD_SECONDS = 20, 20


def footprint(trial: Trial) -> None:
    environment = Environment(trial.tool.package)
    versions = environment.versions()
    trial.record("Version", versions[trial.tool.package])
    trial.record("Installed size, MB", environment.size() / 1e6)
    trial.record("Installed packages", len(versions))
    trial.record("Start to first page, s", trial.start_seconds)
    time.sleep(5)  # for the last worker to come up
    trial.record("Idle memory, MB", trial.tool.server.memory())


def load(trial: Trial) -> None:
    trial.annotated  # noqa: B018


def export(trial: Trial) -> None:
    project = trial.annotated
    for format in ("json", "conll"):
        with trial.attempt(row := f"Export as {format}, s"):
            if format in trial.tool.formats:
                _export(trial, project, format, row)
            else:
                trial.record(row, "not offered")


def _export(trial: Trial, project: Project, format: str, row: str) -> None:
    files: list[bytes] = []
    once = partial(seconds_of, lambda: files.append(trial.tool.export(project, format)))
    with trial.watching_memory(f"{format} export"):
        runs = [once()]
        if runs[0] < trial.repeats.export_again_under:
            runs += [once(), once()]
    given = Counter((text, span) for text, spans in trial.short for span in spans)
    if format == "json":
        found = Counter(trial.tool.read_export(files[-1]))
        check("spans that were never given", (found - given).total(), 0)
        kept = found.total()
    else:
        kept = len(re.findall(rb"(?m)\sB-[A-Z]+$", files[-1]))
    trial.record(row, spread(runs))
    trial.record(f"Spans in the {format} export", f"{kept:,} of {given.total():,}")


def lists(trial: Trial) -> None:
    tool, project, everything = trial.tool, trial.annotated, len(trial.short)

    def measure(row: str, fetch: Callable[[], int], documents: int) -> None:
        with trial.attempt(row):
            for _ in range(WARM_UPS):
                check("documents", fetch(), documents)
            trial.record(row, spread([seconds_of(fetch) * 1000 for _ in range(20)]))

    measure("List page, ms", lambda: tool.list_documents(project), everything)
    measure("Text search, ms", lambda: tool.list_documents(project, SOUGHT), everything // 100)
    measure("Progress, ms", lambda: tool.progress(project), everything)


class Annotator:
    """A simulated one, who marks just the workload's spans and never pauses."""

    def __init__(self, trial: Trial, project: Project) -> None:
        self.tool, self.project, self.person = trial.tool, project, trial.new_annotator(project)
        self.answers = dict(trial.short)
        self.texts: set[str] = set()
        self.waits: list[float] = []
        self.failures: list[str] = []
        self._task: Task | None = None

    def cycle(self) -> None:
        began = time.perf_counter()
        task = self._task = self.tool.next_task(self.person, self.project, self._task)
        self.texts.add(task.text)
        self.tool.submit(self.person, self.project, task, self.answers[task.text])
        self.waits.append((time.perf_counter() - began) * 1000)

    def work_until(self, end: float) -> None:
        while time.perf_counter() < end and len(self.texts) < len(self.answers) // CROWD:
            try:
                self.cycle()
            except requests.RequestException as error:
                status = getattr(error.response, "status_code", None)
                self.failures.append(f"HTTP {status}" if status else type(error).__name__)


def cycle(trial: Trial) -> None:
    annotator = Annotator(trial, trial.new_queue())
    for _ in range(WARM_UPS + 50):
        annotator.cycle()
    check("different documents", len(annotator.texts), len(annotator.waits))
    trial.record("One annotator: cycle, ms", spread(annotator.waits[WARM_UPS:]))


def crowd(trial: Trial) -> None:
    project = trial.new_queue()
    everyone = [Annotator(trial, project) for _ in range(CROWD)]
    end = time.perf_counter() + CROWD_SECONDS
    with ThreadPoolExecutor(CROWD) as pool:
        seconds = seconds_of(lambda: list(pool.map(lambda each: each.work_until(end), everyone)))
    waits = [wait for each in everyone for wait in each.waits]
    failures = Counter(failure for each in everyone for failure in each.failures)
    handed = Counter(text for each in everyone for text in each.texts)
    doubled = sum(people > 1 for people in handed.values())
    trial.record(RATE, len(waits) / seconds)
    trial.record("20 annotators: cycle, ms", spread(waits) if waits else "none finished")
    listed = ", ".join(f"{count} ({failure})" for failure, count in failures.items())
    trial.record("20 annotators: failed cycles", listed or 0)
    trial.record("20 annotators: documents handed to two or more", f"{doubled} of {len(handed)}")
