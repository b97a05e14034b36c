"""What is measured, and the Markdown tables of it, the worst first."""

import re
import resource
import sys
import time
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss
# Counts that a Settings tab fetches once it is drawn.
LATE_PARTS = ("/silent/", "/uses/", "/stalled/", "/layer/documents/")


class RequestRow(NamedTuple):
    title: str
    first: float  # ms, as are the next three
    median: float
    first_processor: float
    processor: float
    queries: int


class Usage(NamedTuple):
    seconds: float
    processor: float
    peak: float  # MB

    @classmethod
    def of(cls, seconds: float, used: resource.struct_rusage) -> "Usage":
        return cls(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / MEGABYTE)

    @classmethod
    def so_far(cls) -> "Usage":
        return cls.of(time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF))

    def since(self, before: "Usage") -> "Usage":
        return Usage(self.seconds - before.seconds, self.processor - before.processor, self.peak)


class Failure(NamedTuple):
    title: str
    reason: str


def requests_table(rows: Iterable[RequestRow]) -> str:
    heads = ["Request", "First, ms", "Median, ms", "First's CPU, ms", "CPU, ms", "Queries"]
    worst = sorted(rows, key=lambda row: -max(row.first, row.median))
    return _table(heads, [(r.title, *(f"{ms:,.1f}" for ms in r[1:5]), r.queries) for r in worst])


def summary_table(rows: Sequence[RequestRow]) -> str:
    """One column of the table in docs/benchmarks.md."""
    pages = [row for row in rows if re.match(r"GET (\$page|/(?!api))", row.title)]
    parts = [row for row in pages if row.title.endswith(LATE_PARTS)]
    cells = [(row.title, row.median) for row in rows if " " not in row.title]
    if whole := [row for row in pages if row not in parts]:
        cells.append(("median page", median(row.median for row in whole)))
        cells.append(("slowest page", max(row.median for row in whole)))
        cells.append(("slowest first visit", max(row.first for row in whole)))
    if parts:
        cells.append(("slowest late part", max(row.median for row in parts)))
    return _table(["Work", "ms"], [(title, f"{ms:,.1f}") for title, ms in cells])


def work_table(rows: dict[str, Usage]) -> str:
    worst = sorted(rows.items(), key=lambda row: -row[1].seconds)
    return _table(
        ["Job or command", "Seconds", "Its own CPU, s", "Peak memory, MB"],
        [(title, f"{u.seconds:.1f}", f"{u.processor:.1f}", f"{u.peak:,.0f}") for title, u in worst],
    )


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---", *["---:"] * len(heads[1:])], *((f"`{a}`", *b) for a, *b in rows)]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
