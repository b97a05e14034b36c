"""Entity scores as a table."""

from collections.abc import Mapping
from typing import Any

from annotation.commands._running import figure, table


def score_table(report: Mapping[str, Any]) -> str:
    def row(name: str, scores: Mapping[str, Any]) -> list[str]:
        figures = [figure(scores[measure]) for measure in ("precision", "recall", "f1")]
        return [name, *figures, f"{scores['support']:,}"]

    rows = [
        ["", "precision", "recall", "F1", "support"],
        *(row(name, scores) for name, scores in report["labels"].items()),
        row("All labels", report["entities"]),
    ]
    return f"{table(rows)}\nToken accuracy: {figure(report['tokens']['accuracy'])}"
