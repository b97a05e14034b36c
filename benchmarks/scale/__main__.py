"""Time every page, call, job and command on an invented project. See docs/benchmarks.md.

It fills the empty database of GOLDSPAN_HOME or GOLDSPAN_DATABASE_URL, and a later run finds the
project there again. Jobs and commands run on a copy, which is then dropped.
"""

import argparse
import os
import re
import sys

from benchmarks.scale import processes, report, shapes
from benchmarks.scale.processes import apart
from benchmarks.scale.report import Failure, RequestRow, Usage

PARTS = ["requests", "jobs"]


def time_requests(only: str) -> list[Failure]:
    rows = apart("requests:measure", only)
    timed = [row for row in rows if isinstance(row, RequestRow)]
    print(report.requests_table(timed), report.summary_table(timed), sep="\n", flush=True)
    return [row for row in rows if isinstance(row, Failure)]


def time_jobs(shape: shapes.Shape, size: int, only: str) -> list[Failure]:
    plan, failures = apart("jobs:plan")
    rows: dict[str, Usage] = {}
    with processes.on_a_copy() as folder:
        for work in plan:
            if not re.search(only, f"{work.kinds} {work.line}"):
                continue
            if "gold.jsonl" in work.line and not (folder / "gold.jsonl").exists():
                shapes.write(shapes.with_gold(shape, size), folder / "gold.jsonl")
            is_command = work.line.startswith("goldspan")
            title = work.line if is_command else work.kinds or work.line
            try:
                rows[title] = (
                    processes.command(work.line, folder) if is_command else apart("jobs:run", work)
                )
            except AssertionError as error:
                failures.append(Failure(title, str(error)))
            print(title, *(f"{each:.1f}" for each in rows.get(title, ())), file=sys.stderr)
    print(report.work_table(rows), flush=True)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--shape", choices=shapes.SHAPES, default="short")
    parser.add_argument("--size", type=int, help="in documents, if not the shape's usual number")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="none only builds")
    parser.add_argument("--only", default="", metavar="REGEX", help="what to time of those parts")
    options = parser.parse_args()
    if "GOLDSPAN_HOME" not in os.environ:
        parser.error("Set GOLDSPAN_HOME to a folder of its own.")
    os.environ.pop("GOLDSPAN_REDIS_URL", None)  # no worker is to take the jobs
    shape = shapes.SHAPES[options.shape]
    size = options.size or shape.documents

    apart("building:build", options.shape, size)
    failures = time_requests(options.only) if "requests" in options.parts else []
    failures = [each for each in failures if not (shape.refused and shape.refused in each.title)]
    failures += time_jobs(shape, size, options.only) if "jobs" in options.parts else []
    sys.exit("\n".join(f"Not timed: {title}: {reason}" for title, reason in failures) or 0)


main()
