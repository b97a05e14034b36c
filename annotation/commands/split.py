"""Split a project into train, dev and test, by group and time.

A group stays whole and the latest groups go to test. The split is then frozen: a late document
follows its group, and a newer group is held outside until this is run again.
"""

from typing import Any

import click

from annotation.commands._running import Outcome, open_project, reports, run_job
from annotation.wording import counted
from tagging.errors import InputError


@click.command()
@click.argument("project")
@click.option("--test", default=0.1, show_default=True, help="The share of documents for test.")
@click.option("--dev", default=0.1, show_default=True, help="The share of documents for dev.")
@click.option("--seed", default=0, show_default=True, help="Orders the groups that have no time.")
@reports
def command(project: str, **chosen: Any) -> Outcome:
    found = open_project(project)
    from annotation.domain.exporting import leaks, splits

    try:
        options = splits.SplitOptions(**chosen)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    result = run_job(splits.new_job(project=found, options=options))
    leakage = {
        layer.name: run_job(leaks.report_leakage.new(layer=layer)) for layer in found.layers.all()
    }
    sizes = ", ".join(f"{count:,} {split}" for split, count in result["splits"].items())
    lines = [f"Split {counted(result['documents'], 'document')}: {sizes}."]
    if result["moved"]:
        lines.append(f"{result['moved']:,} left the split that they had. Train taggers again.")
    lines += [_leakage(name, report) for name, report in leakage.items()]
    return Outcome(result | {"leakage": leakage}, "\n".join(lines))


def _leakage(layer: str, report: dict[str, Any]) -> str:
    found = [
        counted(report["duplicates"]["count"], "duplicate"),
        counted(report["near_duplicates"]["count"], "near-duplicate") + " across splits",
    ]
    if late := report["time"]["train_after_test_starts"]:
        found.append(f"{late:,} in train later than the first of test")
    if (share := report["entities"]["share"]) is not None:
        found.append(f"{share:.0%} of test spans seen in training")
    hint = " Export with --leave-out-leaks to do without the copies." if report["leave_out"] else ""
    return f"Leakage in {layer}: {', '.join(found)}.{hint}"
