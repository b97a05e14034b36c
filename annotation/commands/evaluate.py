"""Score a tagger, an annotator or imported predictions against the gold.

A tagger that has no version yet is trained first. A score on documents that it learned from is
marked as too high.
"""

from collections.abc import Iterator
from typing import Any

import click

from annotation.commands._running import Outcome, layer_option, open_layer, reports, run_job, say
from annotation.commands._tables import figure, score_table
from annotation.wording import counted

SPLITS = ["test", "dev", "train", "unsplit", "held-out", "all"]


@click.command()
@click.argument("project")
@layer_option
@click.option(
    "--tagger",
    help="A tagger (crf), a version (crf-3, import-7) or annotator:NAME, if not the one in use.",
)
@click.option("--split", type=click.Choice(SPLITS), default="test", show_default=True)
@click.option("--release", help="Score on this release's gold, as it was frozen.")
@click.option("--against", help="Another to compare it with, on the same documents.")
@click.option("--curve", is_flag=True, help="Also train on parts of its data: a learning curve.")
@reports
def command(project: str, **chosen: Any) -> Outcome:
    layer = open_layer(project, chosen["layer"])
    from annotation.domain.taggers import evaluation

    options = evaluation.EvaluationOptions(**chosen)
    report = run_job(evaluation.new_job(layer=layer, chosen=options))
    for warning in report["warnings"]:
        say(f"Warning: {warning}")
    return Outcome(report, "\n".join(_lines(report, token_tags=layer.token_tags)))


def _lines(report: dict[str, Any], *, token_tags: bool) -> Iterator[str]:
    where = f" of {report['release']}" if report["release"] else ""
    mark = ", TOO HIGH: see the warning" if report["warnings"] else ""
    documents = counted(report["documents"], "document")
    yield f"{report['name']} on {documents} ({report['split']}{where}){mark}"
    if report["unanswered"]:
        yield f"Left out, as it has no spans for them: {report['unanswered']:,}"
    yield score_table(report)
    yield f"95% interval of F1: {_range(report['entities']['interval'])}"
    yield f"Macro F1: {figure(report['macro']['f1'])}"
    sides = [report[side] for side in ("seen", "unseen") if report[side]]
    if not token_tags:
        yield f"Overlap F1: {figure(report['overlap']['f1'])}"
        if sides:
            seen, unseen = (figure(side["entities"]["f1"]) for side in sides)
            yield f"F1 on entities seen in training: {seen}; on unseen ones: {unseen}"
    if sides:
        seen, unseen = (figure(side["tokens"]["accuracy"]) for side in sides)
        yield f"Accuracy on words seen in training: {seen}; on unseen ones: {unseen}"
    if baseline := report["baseline"]:
        yield f"F1 of each word's most frequent tag: {figure(baseline['entities']['f1'])}"
    errors = [f"{x['count']:,} {kind}" for kind, x in report["errors"].items() if x["count"]]
    yield f"Errors: {', '.join(errors) or 'none'}"
    for point in report["curve"]:
        yield f"F1 after {counted(point['documents'], 'document')}: {figure(point['f1'])}"
    if compared := report["comparison"]:
        yield (
            f"F1 of {compared['against']}: {figure(compared['first'])}. The gain over it is "
            f"{figure(compared['difference'])} (95% interval: {_range(compared['interval'])})."
        )


def _range(interval: list[float] | None) -> str:
    return " to ".join(map(figure, interval)) if interval else figure(None)
