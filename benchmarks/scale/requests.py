"""Timing pages and calls, inside one process and through all of Django's layers."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from statistics import median
from typing import Any

from django.core.cache import cache
from django.db import connection, transaction

from annotation.domain.identity import people
from annotation.models import Job
from benchmarks.scale import routes
from benchmarks.scale.calls import Visitor
from benchmarks.scale.report import Failure, RequestRow

RUNS = 5  # after the first
SLOW = 1  # second, past which a request is repeated only once
TURNS = 30


class Stopwatch:
    def __init__(self) -> None:
        self._runs: dict[str, list[tuple[float, float, int]]] = defaultdict(list)
        self._server = None
        if connection.vendor == "postgresql":
            process = Path("/proc", str(connection.connection.info.backend_pid))
            with suppress(OSError):  # it is on another machine
                if (process / "comm").read_text().startswith("postgres"):
                    self._server = process / "schedstat"

    @contextmanager
    def timing(self, title: str) -> Iterator[None]:
        queries = 0

        def count(execute: Any, *given: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*given)

        with connection.execute_wrapper(count):
            processor, began = self._processor(), time.perf_counter()
            yield
            took = time.perf_counter() - began
            self._runs[title].append((1000 * took, 1000 * (self._processor() - processor), queries))

    def is_slow(self, title: str) -> bool:
        return self._runs[title][-1][0] > 1000 * SLOW

    def rows(self) -> Iterator[RequestRow]:
        for title, (first, *later) in self._runs.items():
            took, processor, queries = map(median, zip(*later or [first], strict=True))
            yield RequestRow(title, first[0], took, first[1], processor, round(queries))

    def _processor(self) -> float:
        theirs = int(self._server.read_text().split()[0]) / 1e9 if self._server else 0
        return time.process_time() + theirs


def measure(only: str) -> list[RequestRow | Failure]:
    visitor, failures = Visitor(), []
    people.add_user(name="newcomer")
    visitor.send("GET /account/")  # a server, too, has loaded the pages' modules by now
    watch = Stopwatch()
    if re.search(only, "next save submit deal decide undo"):
        _annotate(visitor, watch)
        _adjudicate(visitor, watch)
    visitor.find_rows()
    for line in routes.lines(visitor):
        if re.search(only, line):
            try:
                _repeat(visitor, watch, line)
            except (AssertionError, KeyError) as error:
                failures.append(Failure(line, f"say in routes.py how to ask it: {error!r}"))
    visitor.layer.jobs.filter(state=Job.State.QUEUED, by=visitor.user).delete()  # a page began it
    return [*watch.rows(), *failures]


def _repeat(visitor: Visitor, watch: Stopwatch, line: str) -> None:
    """A write is rolled back, so the time of its commit is not in the figure."""
    cache.clear()
    for run in range(RUNS + 1):
        writes = not line.startswith("GET")
        try:
            with transaction.atomic() if writes else nullcontext():
                with watch.timing(line):
                    visitor.send(line)
                if writes:
                    transaction.set_rollback(True)
        except AssertionError as refusal:
            if writes or "status_code=405" not in str(refusal):
                raise
            return _repeat(visitor, watch, line.replace("GET", "POST", 1))
        if run and watch.is_slow(line):
            break
    return None


def _annotate(visitor: Visitor, watch: Stopwatch) -> None:
    """These are committed, and stay."""
    for _ in range(TURNS):
        with watch.timing("next"):
            work = visitor.send("POST $api/next").json()
        marked = work["tokens"][:: 1 if visitor.layer.token_tags else 12]
        spans = [{"start": start, "end": end, "label": "L0"} for start, end in marked]
        for number, title in enumerate(["save", "submit"]):
            body = {"revision": work["revision"] + number, "spans": spans, "submit": bool(number)}
            with watch.timing(title):
                visitor.send(f"PUT /api/v1/annotations/{work['id']} {json.dumps(body)}")
        if not visitor.layer.tasks.filter(places__gt=0)[TURNS:].exists():
            break


def _adjudicate(visitor: Visitor, watch: Stopwatch) -> None:
    for turn in range(TURNS):
        with watch.timing("deal"):
            hand = visitor.send('POST $api/conflicts/next {"order": "uncertain"}').json()["cards"]
        card = hand[turn % len(hand)]
        body = {"spans": card["choices"][0]["spans"], "signature": card["signature"]}
        with watch.timing("decide"):
            made = visitor.send(f"PUT /api/v1/{card['url']} {json.dumps(body)}").json()
        with watch.timing("undo"):
            visitor.send(f"DELETE /api/v1/steps/{made['step']}")
