"""Train a tagger on the gold, and put it in use.

It learns from the train split and from documents with no split, never from dev or test. Patterns,
a model and a label map carry over to the tagger's later versions.
"""

from pathlib import Path
from typing import Any, BinaryIO

import click

from annotation.commands._running import Outcome, layer_option, open_layer, reports, run_job, say
from annotation.commands._tables import figure
from annotation.wording import counted
from tagging.taggers import TAGGERS


@click.command()
@click.argument("project")
@layer_option
@click.option("--tagger", type=click.Choice(list(TAGGERS)), help="By default, the one in use.")
@click.option("--patterns", type=click.File("rb"), help="For rules: a file of terms or patterns.")
@click.option("--label", default="", help="The label of the terms that name none.")
@click.option("--model", default="", help="For encoder and hub: a name on the Hub, or a folder.")
@click.option("--map", "pairs", multiple=True, metavar="THEIRS=OURS", help="For hub: a label.")
@click.option("--fresh", is_flag=True, help="Forget the earlier patterns, model and label map.")
@reports
def command(
    project: str, patterns: BinaryIO | None, model: str, pairs: tuple[str, ...], **chosen: Any
) -> Outcome:
    layer = open_layer(project, chosen["layer"])
    from annotation.domain.taggers import options, training

    text = options.read_file(patterns) if patterns else ""
    if model and Path(model).is_dir():  # a worker does not share this working directory
        model = str(Path(model).resolve())
    label_map = options.parse_label_map(pairs)
    given = options.TrainingOptions(patterns=text, model=model, label_map=label_map, **chosen)
    result = run_job(training.new_job(layer=layer, chosen=given))
    if result["note"]:
        say(result["note"])
    sizes = f"{counted(result['documents'], 'document')} with {counted(result['spans'], 'span')}"
    dev = f" Its F1 on dev is {figure(result['dev']['entities']['f1'])}." if result["dev"] else ""
    made = (
        f"Trained {result['name']} on {sizes}" if result["documents"] else f"Made {result['name']}"
    )
    return Outcome(result, f"{made}, and put it in use.{dev}")
