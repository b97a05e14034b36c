"""results.json, with every sample, and the table that sets Goldspan against the better peer."""

import json
import math
import sys
from pathlib import Path
from statistics import median
from typing import Any

OURS = "goldspan"
RATE = "20 annotators: cycles/s"  # the one row where more is better
NEXT_FRAME = "Add a span in short document, ms"
FRAME_MS = 1000 / 60
# How many times better than the better peer Goldspan is meant to be.
BARS = {
    "Installed size, MB": 2,
    "Idle memory, MB": 2,
    "Import 10,000 annotated documents, s": 5,
    "Export as json, s": 5,
    "Export as conll, s": 15,
    "List page, ms": 5,
    "Text search, ms": 5,
    "Progress, ms": 1,
    "One annotator: cycle, ms": 8,
    RATE: 10,
    "Cold load: transferred, kB": 5,
    "Open short document, ms": 8,
    "Open long document, ms": 5,
    "Add a span in long document, ms": 6,
    "Submit to next document drawn, ms": 4,
}


def spread(samples: list[float]) -> dict[str, Any]:
    """The median, and the 95th percentile by nearest rank."""
    ordered = sorted(samples)
    p95 = ordered[math.ceil(len(ordered) * 0.95) - 1]
    return {"median": median(ordered), "p95": p95, "samples": [round(s, 2) for s in samples]}


class Report:
    """Saved after every figure. A run replaces its own figures, and leaves the others."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self._file = folder, folder / "results.json"
        self.rows: dict[str, dict[str, Any]] = {}
        if self._file.exists():
            self.rows = json.loads(self._file.read_text())

    def add(self, tool: str, row: str, value: Any) -> None:
        print(f"{tool}: {row}: {_shown(value)}", file=sys.stderr)
        self.rows.setdefault(row, {})[tool] = value
        self._save()

    def drop(self, tool: str, row: str) -> None:
        self.rows.get(row, {}).pop(tool, None)
        self.rows = {name: values for name, values in self.rows.items() if values}
        self._save()

    def _save(self) -> None:
        self._file.write_text(json.dumps(self.rows, indent=1) + "\n")
        (self.folder / "results.md").write_text(self.table())

    def table(self) -> str:
        tools = list({tool: None for values in self.rows.values() for tool in values})
        lines = [
            ["Measurement (a / b is median / p95)", *tools, "Ratio", "Bar"],
            ["---", *["---:"] * (len(tools) + 1), "---"],
        ]
        for row, values in self.rows.items():
            cells = [_shown(values.get(tool, "")) for tool in tools]
            lines.append([row, *cells, *_verdict(row, values)])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _verdict(row: str, values: dict[str, Any]) -> tuple[str, str]:
    figures = {tool: v["median"] if isinstance(v, dict) else v for tool, v in values.items()}
    figures = {tool: figure for tool, figure in figures.items() if isinstance(figure, float)}
    peers = [figure for tool, figure in figures.items() if not tool.startswith(OURS)]
    if not (peers and (ours := figures.get(OURS))):
        return "", ""
    ratio = ours / max(peers) if row == RATE else min(peers) / ours
    if row == NEXT_FRAME:
        bar, met = "the next frame", ours <= FRAME_MS
    elif row in BARS:
        bar, met = f"{BARS[row]}x", ratio >= BARS[row]
    else:
        return f"{ratio:.1f}x", ""
    return f"{ratio:.1f}x", f"{bar}, {'met' if met else '**missed**'}"


def _shown(value: Any) -> str:
    match value:
        case {"median": middle, "p95": p95}:
            return f"{_shown(middle)} / {_shown(p95)}"
        case float():
            return f"{value:,.{0 if value >= 100 else 1}f}"
    return str(value)
