"""Score a file of predictions against a file of gold.

With one file, its last two columns are the gold and the predicted tags, as conlleval reads them.
"""

from pathlib import Path

import click

from annotation.commands._running import Outcome, reports, say
from annotation.commands._tables import score_table
from annotation.wording import counted
from tagging.formats import FORMATS, ReadOptions

FILE = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("gold", type=FILE)
@click.argument("predicted", type=FILE, required=False)
@click.option("--format", type=click.Choice(list(FORMATS)))
@click.option("--encoding", default="utf-8-sig", help="If it is not UTF-8.")
@reports
def command(gold: Path, predicted: Path | None, format: str | None, encoding: str) -> Outcome:
    from tagging.metrics.files import score_files

    report = score_files(gold, predicted, ReadOptions(format, encoding))
    if report.get("unannotated"):
        say(f"Left out {counted(report['unannotated'], 'document')} with no gold.")
    return Outcome(report, score_table(report))
