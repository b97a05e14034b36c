"""Give every unfinished task a tagger's suggestions.

The tagger is trained if it has no version yet, and is put in use. Running workers share the job.
If it is interrupted, running it again completes it.
"""

import click

from annotation.commands._running import Outcome, layer_option, open_layer, reports, run_job, say
from annotation.wording import counted


@click.command()
@click.argument("project")
@layer_option
@click.option("--tagger", help="A tagger (crf) or a version (crf-3). By default, the one in use.")
@reports
def command(project: str, layer: str | None, tagger: str | None) -> Outcome:
    found = open_layer(project, layer)
    from annotation.domain.taggers import pretagging

    result = run_job(pretagging.new_job(layer=found, tagger=tagger))
    if result["note"]:
        say(result["note"])
    made = f"{counted(result['spans'], 'span')} in {counted(result['documents'], 'document')}"
    rest = f" {result['skipped']:,} had its suggestions already." if result["skipped"] else ""
    if result["withheld"]:
        rest += f" {result['withheld']:,} got none, as it learned from their earlier gold."
    if not (result["documents"] or rest):
        say("Every task is finished. To tag a file that has gold, import it with --as text.")
    return Outcome(result, f"{result['name']} suggested {made}.{rest}")
