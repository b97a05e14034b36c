"""Files in and out. Every format reads into records and writes from them.

`reading` and `writing` hold what the formats share. A format is a module or package beside them,
and a line in `table.py`. To be read it has

    recognises(source: Source) -> Match
    read(source: Source) -> Iterator[Entry | Rejection]    an InputError ends the file
    columns_of(source: Source) -> Columns                  only if the table gives it roles

and to be written, a subclass of `writing.base.BaseWriter` named `Writer`.
"""

from tagging.formats.options import ReadOptions, WriteOptions
from tagging.formats.reading import columns_of, files_of, read
from tagging.formats.reports import Columns, Entry, File, Rejection, Remark, Written
from tagging.formats.table import FORMATS, Format, format_for
from tagging.formats.writing import FaultyExport, survey, write

__all__ = [
    "FORMATS",
    "Columns",
    "Entry",
    "FaultyExport",
    "File",
    "Format",
    "ReadOptions",
    "Rejection",
    "Remark",
    "WriteOptions",
    "Written",
    "columns_of",
    "files_of",
    "format_for",
    "read",
    "survey",
    "write",
]
