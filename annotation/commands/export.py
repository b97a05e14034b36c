"""Export a layer's gold, or another source's spans.

Every record is read back and compared with its source before the file is published. What the
format cannot express is listed.
"""

import shutil
import sys
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from annotation.commands._running import SOME_REJECTED, Outcome, open_layer, reports, run_job, say
from annotation.commands._transfer import export_options, list_remarks, options_from
from annotation.wording import counted
from tagging.formats import FORMATS, format_for


@click.command()
@click.argument("project")
@click.option("-o", "--output", required=True, metavar="PATH", help="- is standard output.")
@export_options
@reports
def command(project: str, output: str, **chosen: Any) -> Outcome:
    if output == "-" and click.get_current_context().params["as_json"]:
        raise click.UsageError("-o - and --json both need standard output. Export to a file.")
    layer = open_layer(project, chosen["layer"])
    from annotation.domain.exporting import exports

    options = options_from(chosen, lambda: format_for(output, subwords=bool(chosen["tokenizer"])))
    with TemporaryDirectory() as scratch:
        piped = Path(scratch, "export" + FORMATS[options.format].extension)
        target = piped if output == "-" else Path(output)
        report = run_job(exports.new_job(layer=layer, options=options, target=target))
        if target == piped:
            with piped.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
    list_remarks(report, itemgetter("id"))
    summary = _summary(report)
    if target == piped:
        say(summary)
        summary = ""
    return Outcome(report, summary, SOME_REJECTED if report["rejected"] else 0)


def _summary(report: dict[str, Any]) -> str:
    why = "as unfinished" if report["source"] == "gold" else "for having no such spans"
    more = {"held outside the splits": report["held"], "left out for leaking": report["leaks"]}
    counts = [
        f"{report['unfinished']:,} left out {why}",
        *(f"{count:,} {what}" for what, count in more.items() if count),
        f"{len(report['rejected']):,} rejected",
    ]
    lost = ", ".join(f"{what} ({count:,})" for what, count in report["lost"].items())
    return (
        f"Exported {counted(report['documents'], 'document')} and "
        f"{counted(report['spans'], 'span')} ({report['source']}): {', '.join(counts)}."
    ) + (f"\nThe format has no place for: {lost}." if lost else "")
