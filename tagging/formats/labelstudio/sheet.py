"""Label Studio's CSV and TSV: the rows of JSON-MIN, with each list of regions as JSON in a cell."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tagging.errors import InputError, shorten
from tagging.formats.csv.heading import key_of
from tagging.formats.csv.rows import TABBED, Row, sheets
from tagging.formats.reading.source import Source

OWN_KEYS = ("id", "annotator", "annotation_id", "lead_time", "created_at", "updated_at")
_HEADING = re.compile(r'(^|[,;\t|])"? ?annotation[_ ]id ?"?([,;\t|]|$)', re.IGNORECASE | re.M)
_LABELS = re.compile(r'"labels"+\s*:\s*\[')
# A cell that was cut short must not pass for work that found nothing.
_REGIONS = re.compile(r'\[\s*\{(\s*"(start|end)"\s*:|.*"labels")', re.DOTALL)


def is_sheet(source: Source) -> bool:
    return source.suffix in (".csv", *TABBED) and bool(_HEADING.search(source.head))


def has_regions(source: Source) -> bool:
    """Without them it is any spreadsheet. Any number of untouched tasks may come first."""
    return any(_LABELS.search(line) for _, line in source.lines())


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
    with sheets(source, lambda top: (max(map(len, map(_names, top)), default=0),)) as (sheet,):
        names: list[str] = []
        for row in sheet.rows():
            try:
                if names:
                    yield row.line, _object(names, row)
                elif not (names := _names(row)):
                    raise InputError(row.fault or "Passed over this line, above the heading.")
            except InputError as error:
                yield row.line, error


def _names(row: Row) -> list[str]:
    """Those of the columns, if the row is the heading."""
    names = [key if (key := key_of(cell)) in OWN_KEYS else cell.strip() for cell in row.cells]
    return names if "annotation_id" in names else []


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
