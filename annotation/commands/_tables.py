"""Figures and tables, as a terminal shows them."""

from collections.abc import Mapping, Sequence
from typing import Any


def figure(score: float | None) -> str:
    return "not defined" if score is None else f"{100 * score:.2f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Names to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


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
