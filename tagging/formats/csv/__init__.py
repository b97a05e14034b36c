"""Spreadsheets: CSV, TSV and xlsx, with a document on each row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tagging.dates import read_time
from tagging.errors import InputError, shorten
from tagging.formats.csv.heading import Heading, heading_of, rating
from tagging.formats.csv.rows import TABBED, TOP, UNREAD, WORKBOOKS, Row, Sheet, parsed, sheets
from tagging.formats.reading.fields import (
    native_record,
)
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.records import Record

_OWN = ("id", "text", "spans", "group", "time", "split", "meta")  # the columns of an export
# A spreadsheet would run such a cell. An apostrophe before it makes it text, and one that is
# there already gets another, so that taking one off always gives the cell back.
_FORMULA = re.compile(r"'*([\t\r\n]|\s*[-=+@＝＋－＠])")
_CELL_LENGTH = 32_767  # in Excel


def recognises(source: Source) -> Match:
    if source.suffix in (".csv", *WORKBOOKS, *UNREAD):
        return Match.LIKELY
    return Match.FALLBACK if source.suffix in TABBED else Match.NO


def columns_of(source: Source) -> Columns:
    with sheets(source, partial(rating, picked=source.picked)) as found:
        headings = [heading_of(_top(sheet), source.picked) for sheet in found]
    if not headings:
        return Columns()
    best = max(headings, key=lambda each: (bool(each.roles), bool(each.names)))
    return Columns(best.names, {role: best.names[at] for role, at in best.roles.items()})


def read(source: Source) -> Iterator[Entry | Rejection]:
    with sheets(source, partial(rating, picked=source.picked)) as found:
        tops = [(sheet, top) for sheet in found if (top := _top(sheet))]
        headings = [heading_of(top, source.picked) for _, top in tops]
        notes = []
        for (sheet, top), heading in zip(tops, headings, strict=True):
            if not any(each.roles for each in headings):
                line = heading.line if top[0].fault else 0  # no row of it can be read
                yield source.reject(_on(sheet, top[0].fault or heading.unclear), line)
            elif not heading.roles:
                notes.append(f"Passed over the sheet “{sheet.name}”: it has no column of text.")
        for (sheet, _), heading in zip(tops, headings, strict=True):
            if heading.roles:
                yield from _read_sheet(source, sheet, heading, notes)


def _top(sheet: Sheet) -> list[Row]:
    return list(islice(sheet.rows(), TOP))


def _on(sheet: Sheet, reason: object) -> str:
    return f"Sheet “{sheet.name}”: {reason}" if sheet.name else str(reason)


def _read_sheet(
    source: Source, sheet: Sheet, heading: Heading, notes: list[str]
) -> Iterator[Entry | Rejection]:
    """The notes go with the next record."""
    day_first = source.options.day_first
    if day_first is None and "time" in heading.roles:
        day_first = _day_first(sheet, heading)
    if not heading.line:
        notes.append("Read the first row as a document: the columns have no names.")
    names: list[str] = []
    for row in sheet.rows():
        if row.line < heading.line and not row.fault:
            title = shorten(" ".join(row.cells).strip())
            notes.append(_on(sheet, f"Passed over line {row.line}, above the heading: “{title}”."))
        elif row.line == heading.line:
            names = row.cells
        elif len(names) > 1 and [cell.lstrip("\ufeff") for cell in row.cells] == names:
            notes.append(_on(sheet, f"Passed over line {row.line}: it repeats the heading."))
        else:
            findings = Findings()
            try:
                record = _record(row, heading, sheet.delimited, findings)
                if record.time:
                    record = replace(record, time=read_time(record.time, day_first))
            except InputError as error:
                yield source.reject(_on(sheet, error), row.line)
            else:
                findings.notes += notes
                notes.clear()
                yield source.entry(record, row.line, findings)


def _record(row: Row, heading: Heading, delimited: bool, findings: Findings) -> Record:
    if row.fault:
        raise InputError(row.fault)
    names, cells = heading.names, row.cells
    if delimited and any(map(str.strip, cells[len(names) :])):
        raise InputError(
            f"The row has {len(cells)} cells, and the heading {len(names)}. Put quotes around a "
            "cell that holds the delimiter."
        )
    if delimited and len(cells) < len(names):
        findings.notes.append(f"The row has only {len(cells)} of the heading's {len(names)} cells.")
    if all(name in names for name in _OWN):  # an export, whose cells went through `as_text`
        cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
    role_of = {at: role for role, at in heading.roles.items()}
    fields: dict[str, Any] = {"text": ""}
    others = {}
    for at, cell in enumerate(cells):
        role = role_of.get(at)
        if role == "text":
            fields[role] = cell
        elif cell.strip() and role in ("spans", "meta"):
            fields[role] = _json(cell, role)
        elif cell.strip() and role:
            fields[role] = cell.strip()
        elif cell.strip():
            others[names[at] if at < len(names) else f"column {at + 1}"] = cell
    record = native_record(fields, {}, findings)
    for name in others:
        findings.count(f"column “{shorten(name)}”")
    return replace(record, meta=record.meta | others) if others else record


def _json(cell: str, role: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        if role == "meta":
            return cell
        raise InputError(
            f"The spans “{shorten(cell)}” are not JSON, such as "
            '[{"start": 0, "end": 4, "label": "LOC"}].'
        ) from None


def _day_first(sheet: Sheet, heading: Heading) -> bool | None:
    """25/06/2026 anywhere in the column settles 03/04/2026, unless another date says otherwise."""
    orders, at = set(), heading.roles["time"]
    for row in sheet.rows():
        if at < len(row.cells) and re.match(r"\D*\d\d?[-/.] ?\d", row.cells[at]):
            possible = []
            for order in (True, False):
                with suppress(InputError):
                    read_time(row.cells[at], order)
                    possible.append(order)
            if len(possible) == 1:
                orders.update(possible)
    return orders.pop() if len(orders) == 1 else None


class Writer(BaseWriter[str]):
    holds = frozenset(
        {"overlaps", "unknown", "values", "attributes", "comments", "metadata", "groups", "times"}
    )
    _heading = heading_of([Row(1, list(_OWN))], {})

    def encode(self, record: Record, notes: list[str]) -> str:
        spans = [
            msgspec.to_builtins(span) | {"text": record.text[span.start : span.end]}
            for span in record.spans or ()
        ]
        fields = {name: getattr(record, name) or "" for name in _OWN}
        fields["spans"] = msgspec.json.encode(spans).decode()
        fields["meta"] = msgspec.json.encode(record.meta).decode() if record.meta else ""
        notes += [
            f"Excel will cut the cell “{name}”: it takes only {_CELL_LENGTH:,} characters."
            for name, cell in fields.items()
            if len(cell) > _CELL_LENGTH
        ]
        return _line(map(as_text, fields.values()))

    def decode(self, piece: str) -> Record:
        row = next(parsed(io.StringIO(piece, newline="")))
        return _record(row, self._heading, True, Findings())

    def save(self, pieces: Iterable[str], target: Path) -> None:
        suffix = target.suffix.lower()
        if suffix in (*WORKBOOKS, *UNREAD):
            raise InputError(f"{suffix} is not written. Name a .csv file, which Excel opens.")
        delimiter = "\t" if suffix in TABBED else ","
        if suffix in TABBED:
            rows = (next(parsed(io.StringIO(piece, newline=""))) for piece in pieces)
            pieces = (_line(row.cells, delimiter) for row in rows)
        # Without a byte order mark, Excel reads the file in the computer's own code page.
        with target.open("w", encoding="utf-8-sig", newline="") as file:
            file.write(delimiter.join(_OWN) + "\r\n")
            file.writelines(pieces)


def as_text(cell: str) -> str:
    """The cell so written that no spreadsheet runs it."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _line(cells: Iterable[str], delimiter: str = ",") -> str:
    line = io.StringIO(newline="")
    csv.writer(line, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
