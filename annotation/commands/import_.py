"""Import files, folders or zips into a project.

It makes the project, layer, labels and annotators that it needs. Good records go in, and each bad
one is listed. Running it again adds nothing.
"""

import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from annotation.commands._running import (
    FAILED,
    SOME_REJECTED,
    Outcome,
    open_database,
    reports,
    run_job,
    say,
)
from annotation.commands._transfer import list_remarks, pairs
from annotation.wording import counted
from tagging.errors import InputError
from tagging.formats import FORMATS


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
@click.option("--format", type=click.Choice(list(FORMATS)))
@click.option("--encoding", default="utf-8-sig", help="If it is not UTF-8.")
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "named"]),
    help="The new documents' split. With named, each file's name gives it.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=COLUMN",
    callback=pairs,
    help="Which column or key holds the text, id, group, time, split, token or tag.",
)
@click.option("--day-first/--month-first", default=None, help="How to read 03/04/2026.")
@click.option(
    "--successors", is_flag=True, help="Take a known id's changed text as a new document."
)
@click.option("--dry-run", is_flag=True, help="Report what would happen, and store nothing.")
@reports
def command(project: str, paths: tuple[Path, ...], **options: Any) -> Outcome:
    open_database()
    from annotation.domain.importing import imports
    from annotation.domain.importing.preview import are_named_for_splits
    from annotation.domain.importing.request import ImportOptions

    job = imports.new_job(project=project, paths=paths, options=ImportOptions(**options))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = run_job(job)
    except (KeyboardInterrupt, InputError) as error:
        stored = 0 if options["dry_run"] else job.params.get("got", {}).get("documents", 0)
        if not stored and isinstance(error, InputError):
            raise
        raise InputError(
            f"{str(error) or 'The import was interrupted.'} Its finished batches are kept, with "
            f"{counted(stored, 'document')}. Run the same command again to complete it."
        ) from None
    list_remarks(report, _place)
    # Not by default: a record without an id is known by its split, and would go in twice.
    if len(paths) > 1 and not options["split"] and are_named_for_splits(paths):
        say(
            "The files' names tell of several splits. To take the splits from them, import with "
            "--split named instead: into a new project, or after undoing this import."
        )
    return Outcome(report, _summary(report), _status(report))


def _place(remark: Mapping[str, Any]) -> str:
    return f"{remark['file']}:{remark['line']}" if remark["line"] else str(remark["file"])


def _summary(report: dict[str, Any]) -> str:
    lines = [
        f"{'Would import' if report['dry_run'] else 'Imported'} "
        f"{counted(report['documents'], 'document')} and {counted(report['spans'], 'span')} "
        f"into {report['project']}: {report['skipped']:,} already there, "
        f"{len(report['adjusted']):,} adjusted, {len(report['rejected']):,} rejected."
    ]
    if report["held"]:
        lines.append(f"Held outside the splits until the next one: {report['held']:,}.")
    if report["kept"]:
        kept = ", ".join(f"{what} ({count:,})" for what, count in report["kept"].items())
        lines.append(f"Kept in the documents' metadata: {kept}.")
    return "\n".join(lines)


def _status(report: dict[str, Any]) -> int:
    if not report["rejected"]:
        return 0
    read_any = report["layers"] or any(remark["line"] for remark in report["rejected"])
    return SOME_REJECTED if read_any else FAILED
