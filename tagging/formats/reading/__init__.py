"""Reading any files: finding each one's format, and checking every record that it gives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading import folders, json_items
from tagging.formats.reading.checking import SPLITS, checked
from tagging.formats.reading.source import BadLine, Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.table import FORMATS, Format

_PROGRESS_EVERY = 200  # records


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
                    roles = dict.fromkeys(chosen.roles.split(), "") | found.roles
                    return Columns(found.names, roles, chosen.name)
    return Columns()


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
        # A corpus has a file for each split, whereas a text may have any name.
        is_part = source.root and chosen.name not in ("text", "brat")
        split = SPLITS.get(source.path.name.partition(".")[0].lower()) if is_part else None
        for item in chosen.module.read(source):
            empty = False
            if split and isinstance(item, Entry) and not item.record.split:
                item.record = replace(item.record, split=split)
            try:
                yield checked(item, source.options) if isinstance(item, Entry) else item
            except InputError as error:
                yield Rejection(item.file, item.line, str(error))
        # In a folder format, a file may be read along with its neighbour.
        if empty and not (chosen.folder and source.suffix not in json_items.SUFFIXES):
            yield source.reject(0, "The file holds no documents.")
    except InputError as error:
        yield source.reject(error.line if isinstance(error, BadLine) else 0, error)
    except UnicodeError:
        yield source.reject(0, f"The file is not {source.options.encoding}. Name its encoding.")
    except OSError as error:
        yield source.reject(0, f"The file cannot be read: {error.strerror}.")


def _format_of(source: Source) -> Format:
    source.check_byte_order_mark()
    if source.options.format:
        return FORMATS[source.options.format]
    matches = {each: each.module.recognises(source) for each in FORMATS.values()}
    best = max(matches.values())
    fitting = [each for each, match in matches.items() if match == best]
    if best == Match.NO:
        if not source.head.strip():
            raise InputError("The file is empty.")
        raise InputError(
            "No format recognises this file. If it is in one of these, name it with --format: "
            f"{', '.join(FORMATS)}."
        )
    if len(fitting) > 1:
        names = " or ".join(each.name for each in fitting)
        raise InputError(f"This file could be {names}. Say which with --format.")
    return fitting[0]
