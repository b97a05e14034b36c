"""Label Studio's CSV and TSV: the rows of JSON-MIN, with each list of regions as JSON in a cell."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tagging.errors import InputError, shorten
from tagging.formats.csv.rows import TABBED, Row, sheets
from tagging.formats.reading.source import Source

_REGIONS = re.compile(r'\[\s*\{\s*"+(start|end|text|labels)"+\s*:')


def is_sheet(source: Source) -> bool:
    """Without regions it is any spreadsheet, and must not pass for work that found nothing."""
    if source.suffix not in (".csv", *TABBED):
        return False
    heading, _, rest = source.head.partition("\n")
    return "annotation_id" in heading and bool(_REGIONS.search(rest)) and '"labels"' in rest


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
        is_json = name == "lead_time" or _REGIONS.match(cell)
        try:
            item[name] = msgspec.json.decode(cell) if cell and is_json else cell or None
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"The cell “{name}” is not JSON: “{shorten(cell)}”.") from None
    return item
