"""Move a project to another normalization or tokenizer.

No span moves. What is left out stays as it is, and asking for what an earlier version did
switches back to that version.
"""

from typing import Any

import click

from annotation.commands._running import Outcome, open_project, reports, run_job, say
from annotation.wording import counted
from tagging.text.segmentation import STEPS, TOKENIZERS

LISTED = 20


def _listed(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [word for word in text.replace(",", " ").split() if word != "none"]


@click.command()
@click.argument("project")
@click.option(
    "--normalize",
    type=str.lower,
    metavar="STEPS",
    callback=_listed,
    help=f"In order: {','.join(STEPS)}; or none.",
)
@click.option("--tokenizer", type=click.Choice(list(TOKENIZERS)))
@click.option("--abbreviations", callback=_listed, help="Words after which no sentence ends.")
@click.option("--language", help="For spaCy's tokenizer.")
@click.option("--to", "version", type=int, help="Switch back to the version with this number.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
@reports
def command(project: str, **change: Any) -> Outcome:
    found = open_project(project)
    from annotation.domain.text import retokenizing

    asked = retokenizing.TextChange(**change)
    effect = run_job(retokenizing.new_job(project=found, change=asked))
    for misfit in effect["examples"][:LISTED]:
        say(
            f"{misfit['document']}: “{misfit['quote']}” ({misfit['start']}–{misfit['end']}, "
            f"{misfit['label'] or 'unknown'}) lies on: {' | '.join(misfit['tokens'])}"
        )
    lines = [
        "Nothing was changed." if asked.dry_run else f"Version {effect['version']} is in use.",
        f"Documents that are cut differently: {effect['changed']:,} of {effect['documents']:,}. "
        f"Tokens: {effect['tokens_before']:,} before, {effect['tokens_after']:,} after.",
        f"Spans off token edges: {effect['spans_off_edges']:,}. "
        f"Token tags that need another look: {effect['tags_to_review']:,}.",
    ]
    if effect["edited"]:
        corrected = counted(effect["edited"], "document")
        lines.append(f"Your corrections to {corrected} stay with the earlier version.")
    return Outcome(effect, "\n".join(lines))
