"""Import files, folders or zips into a project.

It makes the project, layer, labels and annotators that it needs. Good records go in, and each bad
one is listed. Running it again adds nothing.
"""

from pathlib import Path
from typing import Any

import click

from annotation.commands._running import (
    FAILED,
    SOME_REJECTED,
    Outcome,
    counted,
    open_database,
    reports,
    run_job,
    say,
)
from tagging.formats import FORMATS

LISTED_ADJUSTMENTS = 20


@click.command()
@click.argument("project")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--as",
    "use",
    type=click.Choice(["gold", "annotations", "suggestions", "text"]),
    help="What the spans are. By default: annotations if they name their annotator, else gold.",
)
@click.option("--annotator", metavar="NAME", help="Whose spans they are.")
@click.option("--layer", metavar="NAME", help="By default entities, or pos for token tags.")
@click.option("--format", type=click.Choice([name for name in FORMATS if FORMATS[name].reads]))
@click.option("--encoding", default="utf-8-sig", help="If it is not UTF-8.")
@click.option("--split", type=click.Choice(["train", "dev", "test"]))
@click.option("--dry-run", is_flag=True, help="Report what would happen, and store nothing.")
@reports
def command(project: str, paths: tuple[Path, ...], **options: Any) -> Outcome:
    open_database()
    from annotation.domain import imports
    from annotation.domain.importing.request import ImportOptions

    job = imports.new_job(project=project, paths=paths, options=ImportOptions(**options))
    try:
        report = run_job(job)
    except KeyboardInterrupt:
        say("Interrupted. The finished batches are kept: run the same command to complete it.")
        raise
    _list_remarks(report)
    return Outcome(report, _summary(report), _status(report))


def _list_remarks(report: dict[str, Any]) -> None:
    adjusted = report["adjusted"]
    for verb, remarks in (
        ("adjusted", adjusted[:LISTED_ADJUSTMENTS]),
        ("rejected", report["rejected"]),
    ):
        for remark in remarks:
            line = f":{remark['line']}" if remark["line"] else ""
            say(f"{remark['file']}{line}: {verb}: {remark['reason']}")
    if len(adjusted) > LISTED_ADJUSTMENTS:
        say(f"{len(adjusted) - LISTED_ADJUSTMENTS:,} more were adjusted; --json lists them all.")


def _summary(report: dict[str, Any]) -> str:
    lines = [
        f"{'Would import' if report['dry_run'] else 'Imported'} "
        f"{counted(report['documents'], 'document')} and {counted(report['spans'], 'span')} "
        f"into {report['project']}: {report['skipped']:,} already there, "
        f"{len(report['adjusted']):,} adjusted, {len(report['rejected']):,} rejected."
    ]
    if report["kept"]:
        kept = ", ".join(f"{what} ({count:,})" for what, count in report["kept"].items())
        lines.append(f"Kept in the documents' metadata: {kept}.")
    return "\n".join(lines)


def _status(report: dict[str, Any]) -> int:
    if not report["rejected"]:
        return 0
    read_any = report["layers"] or any(remark["line"] for remark in report["rejected"])
    return SOME_REJECTED if read_any else FAILED
