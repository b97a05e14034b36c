"""Export a layer's gold, or another source's spans.

Every record is read back and compared with its source before the file is published. What the
format cannot express is listed.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from annotation.commands._running import (
    SOME_REJECTED,
    Outcome,
    counted,
    layer_option,
    open_database,
    reports,
    run_job,
    say,
)
from tagging.formats import FORMATS, format_for
from tagging.formats.options import OVERLAPS, SUBWORDS, UNKNOWN
from tagging.schemes import SCHEMES


@click.command()
@click.argument("project")
@click.option("-o", "--output", required=True, metavar="PATH", help="- is standard output.")
@click.option("--format", type=click.Choice([name for name in FORMATS if FORMATS[name].writes]))
@layer_option
@click.option("--split", type=click.Choice(["train", "dev", "test"]))
@click.option("--scheme", type=click.Choice(list(SCHEMES)), default="bio")
@click.option("--source", default="gold", help="gold, proposal, suggestions or annotator:NAME.")
@click.option("--overlaps", type=click.Choice(OVERLAPS), default="reject")
@click.option("--unknown", type=click.Choice(UNKNOWN))
@click.option("--tokenizer", help="A Hugging Face tokenizer's name or path, to align to.")
@click.option("--subwords", type=click.Choice(SUBWORDS), default="first")
@reports
def command(project: str, output: str, format: str | None, **chosen: Any) -> Outcome:
    open_database()
    from annotation.domain import exports, layers, projects

    options = exports.ExportOptions(format=format or format_for(output), **chosen)
    layer = layers.find(projects.find(project), options.layer)
    with TemporaryDirectory() as scratch:
        piped = Path(scratch, "export" + FORMATS[options.format].extension)
        target = piped if output == "-" else Path(output)
        report = run_job(exports.new_job(layer=layer, options=options, target=target))
        if target == piped:
            with piped.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
    for verb in ("adjusted", "rejected"):
        for remark in report[verb]:
            say(f"{remark['id']}: {verb}: {remark['reason']}")
    summary = (
        f"Exported {counted(report['documents'], 'document')} and "
        f"{counted(report['spans'], 'span')} ({options.source}): "
        f"{report['unfinished']:,} left out as unfinished, {len(report['rejected']):,} rejected."
    )
    if target == piped:
        say(summary)
        summary = ""
    return Outcome(report, summary, SOME_REJECTED if report["rejected"] else 0)
