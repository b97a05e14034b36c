"""Reading any files: finding each one's format, and checking every record that it gives."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from tagging import storable
from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading import folders
from tagging.formats.reading.checking import check
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tidying import SPLITS, tidied
from tagging.formats.reports import Columns, Entry, File, Rejection
from tagging.formats.table import FORMATS, Format

_PROGRESS_EVERY = 200  # records
# A split as a word of a name, as in en_ewt-ud-dev and NCBItrainset, but not in "latest".
_SPLIT_WORD = re.compile(
    r"(?<![a-z])(?i:(train|test|dev|val)(ing|el|elop|elopment|id|idation)?)(set)?(?![a-z])"
)


def read(
    paths: Sequence[Path], options: ReadOptions, progress: Callable[[float], None] | None = None
) -> Iterator[Entry | Rejection]:
    """Every record of some files, folders and zips, in order. Progress runs from 0 to 1."""
    with TemporaryDirectory() as scratch:
        sources, companions = [], []
        for found in folders.sources(paths, options, Path(scratch)):
            if isinstance(found, Rejection):
                yield found
            elif folders.is_companion(found):
                companions.append(found.name)
            else:
                sources.append(found)
        about = "it describes the data. To import it, name it by itself."
        for item in _read_all(sources, progress or (lambda _: None)):
            if companions and isinstance(item, Entry):
                item.notes = [*item.notes, *(f"Passed over {name}: {about}" for name in companions)]
                companions = []
            yield item
        for name in companions:
            yield Rejection(name, 0, f"Passed over: {about}")


def columns_of(path: Path, options: ReadOptions) -> Columns:
    """The columns to pick from, of the first file that a format recognises."""
    with TemporaryDirectory() as scratch:
        for source in folders.sources([path], options, Path(scratch)):
            if isinstance(source, Source) and not folders.is_companion(source):
                with suppress(InputError, UnicodeError):  # reading the file gives the reason
                    chosen = _format_of(source)
                    found = chosen.module.columns_of(source) if chosen.roles else Columns()
                    roles = dict.fromkeys(chosen.roles, "") | found.roles
                    return Columns(found.names, roles, chosen.name)
    return Columns()


def files_of(paths: Sequence[Path], options: ReadOptions, most: int) -> list[File]:
    """The first files that would be read, each with its format and split."""
    with TemporaryDirectory() as scratch:
        found = folders.sources(paths, options, Path(scratch))
        sources = (s for s in found if isinstance(s, Source) and not folders.is_companion(s))
        return list(map(_described, islice(sources, most)))


def _described(source: Source) -> File:
    with suppress(InputError, UnicodeError, OSError):  # reading the file gives the reason
        chosen = _format_of(source)
        return File(source.name, chosen.name, _split_of(source, chosen))
    return File(source.name, "", "")


def _read_all(
    sources: list[Source], progress: Callable[[float], None]
) -> Iterator[Entry | Rejection]:
    total = sum(source.path.stat().st_size for source in sources) or 1
    done = 0
    sources.reverse()
    while sources:
        source = sources.pop()  # so that what it has cached goes with it
        reached = 0
        for count, item in enumerate(_read_one(source), 1):
            yield item
            if count % _PROGRESS_EVERY == 0:
                reached = max(reached, source.position())
                progress((done + reached) / total)
        done += source.path.stat().st_size
        progress(min(done / total, 1.0))


def _read_one(source: Source) -> Iterator[Entry | Rejection]:
    try:
        chosen, empty = _format_of(source), True
        split = _split_of(source, chosen)
        for item in chosen.module.read(source):
            empty = False
            yield _checked(item, split, source.options) if isinstance(item, Entry) else item
        if empty and chosen.name != "brat":  # where a file may be read along with its neighbour
            yield source.reject("The file holds no documents.")
    except InputError as error:
        yield source.reject(error)
    except UnicodeError:  # as from UTF-16 that lacks its byte order mark
        yield source.reject(f"The file is not {source.options.encoding}. Name its encoding.")
    except OSError as error:
        yield source.reject(f"The file cannot be read: {error.strerror}.")


def _split_of(source: Source, chosen: Format) -> str:
    """A corpus has a file for each split, whereas a single document's file may have any name."""
    if chosen.name in ("text", "brat"):
        return ""
    if source.options.named_splits:
        named = {SPLITS[found[1].lower()] for found in _SPLIT_WORD.finditer(source.path.name)}
        if len(named) == 1:
            return named.pop()
    return SPLITS.get(source.path.name.partition(".")[0].lower(), "") if source.root else ""


def _checked(entry: Entry, split: str, options: ReadOptions) -> Entry | Rejection:
    record, notes = entry.record, list(map(storable.cleaned, entry.notes))
    if split and not record.split:
        record = replace(record, split=split)
    try:
        check(record)
        entry.record, entry.notes = tidied(record, options.day_first, notes), notes
    except InputError as error:
        return Rejection(entry.file, entry.line, str(error))
    return entry


def _format_of(source: Source) -> Format:
    source.refuse_unnamed_utf16()
    if source.options.format:
        return FORMATS[source.options.format]
    matches = {each: each.module.recognises(source) for each in FORMATS.values()}
    best = max(matches.values())
    fitting = [each for each, match in matches.items() if match == best]
    if best == Match.NO:
        if not source.head.strip():
            raise InputError("The file is empty.")
        raise InputError(
            "No format recognises this file. If it is in one of these, name it (--format): "
            f"{', '.join(FORMATS)}."
        )
    if len(fitting) > 1:
        names = " or ".join(each.name for each in fitting)
        raise InputError(f"This file could be {names}. Name its format (--format).")
    return fitting[0]
