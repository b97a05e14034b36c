"""The rows of a CSV, TSV or xlsx file, as cells of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from tagging import limits
from tagging.errors import InputError
from tagging.formats.reading.folders import BOUNDED
from tagging.formats.reading.source import Source

WORKBOOKS = (".xlsx", ".xlsm")
UNREAD = (".xls", ".ods", ".numbers")
TABBED = (".tsv", ".tab")
TOP = 50  # rows in which a heading is looked for
_LAST_ROW = 1_048_576  # of a worksheet
_NO_DELIMITER = "\0"  # which no text may hold

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_LENGTH))


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""


class Sheet(NamedTuple):
    name: str  # empty unless the file has several
    rows: Callable[[], Iterator[Row]]  # those that are not empty, from the top each time
    delimited: bool = True  # so a stray delimiter can shift a row's cells


@contextmanager
def sheets(source: Source, rate: Callable[[list[Row]], tuple[int, ...]]) -> Iterator[list[Sheet]]:
    """`rate` says how much some rows look like the top of a table, which settles the delimiter."""
    if source.suffix in UNREAD:
        raise InputError(f"{source.suffix} files are not read. Save it as .xlsx or as CSV UTF-8.")
    if source.suffix not in WORKBOOKS:
        yield [Sheet("", partial(_delimited, source, _dialect(source, rate)))]
        return
    with closing(_workbook(source)) as book:
        several = len(book.worksheets) > 1
        yield [
            Sheet(each.title if several else "", partial(_cells, each), delimited=False)
            for each in book.worksheets
        ]


def _dialect(source: Source, rate: Callable[[list[Row]], tuple[int, ...]]) -> dict[str, Any]:
    def top(delimiter: str) -> list[Row]:
        return list(islice(parsed(io.StringIO(source.head), delimiter=delimiter), TOP))

    # A lone column of text has no delimiter, so its commas need no quotes.
    order = "\t" if source.suffix in TABBED else ",;\t|"
    delimiter = max(_NO_DELIMITER + order, key=lambda each: rate(top(each)))
    dialect: dict[str, Any] = {"delimiter": delimiter}
    if firsts := next((row.cells[1:] for row in top(delimiter) if any(row.cells[1:])), None):
        dialect["skipinitialspace"] = all(cell.startswith(" ") for cell in firsts)
    if source.suffix in TABBED and any(row.fault for row in _delimited(source, dialect)):
        dialect["quoting"] = csv.QUOTE_NONE  # plain TSV, in which a quotation mark is only text
    return dialect


def _delimited(source: Source, dialect: dict[str, Any]) -> Iterator[Row]:
    with source.open(newline="") as file:
        yield from parsed(iter(partial(file.readline, limits.RECORD_LENGTH + 1), ""), **dialect)


def parsed(lines: Iterable[str], **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            which = f"Lines {line} to {reader.line_num}" if reader.line_num > line else "The line"
            advice = "Put quotes around the whole cell, and double those inside it."
            yield Row(line, [], f"{which} cannot be split into cells ({error}). {advice}")
        else:
            if any(map(str.strip, cells)):
                yield Row(line, cells)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever zip, XML or a bad value raise
        raise InputError(
            "The workbook is damaged, has a password or is not xlsx. Save it again as .xlsx."
        ) from None


def _workbook(source: Source) -> Any:
    import openpyxl

    with _unpacking():
        with zipfile.ZipFile(source.path) as archive:
            members = archive.infolist()
        if any(member.compress_type not in BOUNDED for member in members):
            raise zipfile.BadZipFile
        if sum(member.file_size for member in members) > limits.UNZIPPED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than the limit of "
                f"{limits.UNZIPPED_BYTES // 10**6:,} MB. Save it as CSV UTF-8."
            )
        return openpyxl.load_workbook(source.path, read_only=True, data_only=True)


def _cells(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare too small a size
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _unpacking():
            batch = [Row(line, list(map(_shown, cells))) for line, cells in islice(rows, TOP)]
        if not batch:
            return
        if batch[-1].line > _LAST_ROW:  # openpyxl would count up to it, one empty row at a time
            raise InputError(f"The workbook is damaged: it names a row past {_LAST_ROW:,}.")
        yield from (row for row in batch if any(map(str.strip, row.cells)))


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        # The format's own escape, as for a carriage return. openpyxl leaves it in.
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if type(value) in (int, float) and float(value).is_integer():
        padded = re.fullmatch("0+", cell.number_format or "")  # as an id such as 007 is
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value)
