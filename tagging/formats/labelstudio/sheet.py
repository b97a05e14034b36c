"""Label Studio's CSV and TSV: the rows of JSON-MIN, with each list of regions as JSON in a cell."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tagging.errors import InputError, shorten
from tagging.formats.csv.rows import TABBED, Row, sheets
from tagging.formats.reading.source import Source

_LABELS = re.compile(r'"labels"+\s*:\s*\[')
# A cell that was cut short must not pass for work that found nothing.
_REGIONS = re.compile(r'\[\s*\{(\s*"(start|end)"\s*:|.*"labels")', re.DOTALL)


def is_sheet(source: Source) -> bool:
    return source.suffix in (".csv", *TABBED) and "annotation_id" in source.head.partition("\n")[0]


def has_regions(source: Source) -> bool:
    """Without them it is any spreadsheet. Any number of untouched tasks may come first."""
    return any(_LABELS.search(line) for _, line in source.lines())


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
    with sheets(source, lambda top: (len(top[0].cells) if top else 0,)) as (sheet,):
        rows = sheet.rows()
        names = next(rows).cells
        for row in rows:
            try:
                yield row.line, _object(names, row)
            except InputError as error:
                yield row.line, error


def _object(names: list[str], row: Row) -> dict[str, Any]:
    if row.fault or len(row.cells) != len(names):
        raise InputError(
            row.fault or f"The row has {len(row.cells)} cells for {len(names)} columns."
        )
    item: dict[str, Any] = {}
    for name, cell in zip(names, row.cells, strict=True):
        if not cell:  # every row has a cell for any key that one of them has
            continue
        is_json = name == "lead_time" or (name, cell[:2]) == ("meta", '{"') or _REGIONS.match(cell)
        try:
            item[name] = msgspec.json.decode(cell) if is_json else cell
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"The cell “{name}” is not JSON: “{shorten(cell)}”.") from None
    return item
