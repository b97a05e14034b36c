"""Measure how far a layer's annotators agree."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from annotation.commands._running import Outcome, layer_option, open_layer, reports, run_job
from annotation.commands._tables import figure, table
from annotation.wording import counted

MOST_PAIRS = 20  # that are printed; --json has them all
CORRECTED = {
    "token_kappa": "Cohen's kappa on tokens",
    "fleiss_kappa": "Fleiss's kappa on tokens",
    "token_alpha": "Krippendorff's alpha on tokens",
    "unitizing_alpha": "Unitizing alpha",
}


@click.command()
@click.argument("project")
@layer_option
@reports
def command(project: str, layer: str | None) -> Outcome:
    found = open_layer(project, layer)
    from annotation.domain.quality import agreement

    report = run_job(agreement.measure.new(layer=found))
    return Outcome(report, "\n\n".join(_paragraphs(report)))


def _paragraphs(report: Mapping[str, Any]) -> Iterator[str]:
    between = " to ".join(map(figure, report["span_f1_interval"] or ()))
    yield (
        f"Span F1: {figure(report['span_f1'])}{between and f' (95% interval {between})'}, "
        f"on {counted(report['documents'], 'shared document')}."
    )
    if not report["documents"]:
        return
    yield table(
        [
            ["Mean F1 over pairs", figure(report["mean_pair_f1"])],
            ["Overlap F1", figure(report["overlap_f1"])],
            ["Equal values", figure(report["values"]["agreement"])],
            *([title, _coefficient(report[key])] for key, title in CORRECTED.items()),
        ]
    )
    kinds = [[kind, f"{each['count']:,}"] for kind, each in report["kinds"].items()]
    yield table([["Disagreements", "count"], *kinds])
    yield _by("Label", "spans", report["labels"])
    pairs = sorted(report["pairs"], key=lambda pair: -pair["documents"])
    shown = _by("Pair", "documents", {f"{p['a']} and {p['b']}": p for p in pairs[:MOST_PAIRS]})
    more = len(pairs[MOST_PAIRS:])
    yield f"{shown}\nand {more:,} more, which --json lists" if more else shown
    for key in ("batches", "versions", "suggestions"):
        if len(report[key]) > 1:
            yield _by(key.capitalize(), "documents", {each["title"]: each for each in report[key]})


def _coefficient(value: float | None) -> str:
    return figure(None) if value is None else f"{value:.3f}"


def _by(title: str, unit: str, parts: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [[name, figure(each["span_f1"]), f"{each[unit]:,}"] for name, each in parts.items()]
    return table([[title, "span F1", unit], *rows])
