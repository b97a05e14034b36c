"""The files that some paths stand for: themselves, or what a folder or a zip holds."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from tagging import limits, storable
from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading.source import Folder, Source
from tagging.formats.reports import Rejection

# zipfile unpacks bzip2 and LZMA into memory without limit, whatever size a member declares.
BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# What comes with a corpus and describes it.
_COMPANION = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|citation|source)([-_]\w+)?(\.(md|rst|cff))?"
    r"|(readme|licen[cs]e|copying|notice|changelog)\.txt|.*\.conf"
    r"|(dataset_infos?|manifest|labels?)\.json|labels\.txt",
    re.IGNORECASE,
)


def sources(
    paths: Sequence[Path], options: ReadOptions, scratch: Path
) -> Iterator[Source | Rejection]:
    """Zips are unpacked under `scratch`."""
    names = Counter(path.name for path in paths)
    for path in paths:
        name = storable.cleaned(path.name if path.name and names[path.name] == 1 else str(path))
        try:
            if path.is_dir():
                yield from _inside(path, name, options)
            elif not path.is_file():
                yield Rejection(name, 0, "There is no such file or folder.")
            elif path.suffix.lower() == ".zip":
                yield from _inside(_unzip(path, Path(mkdtemp(dir=scratch))), name, options)
            else:
                yield Source(path, options, name, name)
        except InputError as error:
            yield Rejection(name, 0, str(error))
        except OSError as error:
            yield Rejection(name, 0, f"It cannot be read: {error.strerror}.")


def is_companion(source: Source) -> bool:
    return source.root is not None and bool(_COMPANION.fullmatch(source.path.name))


def _inside(root: Path, name: str, options: ReadOptions) -> Iterator[Source | Rejection]:
    paths = sorted(_walk(root), key=lambda path: natural(str(path)))
    if not paths:
        raise InputError("It holds no files.")
    folder = Folder(root)
    for path in paths:
        inner = storable.cleaned(path.relative_to(root).as_posix())
        if path.is_file():
            yield Source(path, options, f"{name}/{inner}", inner, folder)
        else:
            yield Rejection(f"{name}/{inner}", 0, "This is not a file. Name it by itself.")


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if _hidden(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        else:
            yield path


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def natural(name: str) -> list[str]:
    """A key that puts note-2 before note-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _unzip(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check_members(members)
            # No member can unpack to more than the size that it declares.
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, NotImplementedError) as error:
        raise InputError(f"The zip cannot be unpacked: {error}.") from None
    return folder


def _check_members(members: Sequence[zipfile.ZipInfo]) -> None:
    if len(members) > limits.ZIP_ENTRIES:
        raise InputError(f"The zip holds more than the limit of {limits.ZIP_ENTRIES:,} files.")
    if sum(member.file_size for member in members) > limits.UNZIPPED_BYTES:
        raise InputError(
            f"The zip unpacks to more than the limit of {limits.UNZIPPED_BYTES // 10**6:,} MB. "
            "Unpack it and import the folder."
        )
    seen = set()
    for member in members:
        member.filename = member.filename.replace("\\", "/")  # as some Windows tools write them
        name = PurePosixPath(member.filename)
        if member.flag_bits & 1:
            raise InputError("The zip needs a password. Unpack it and import the folder.")
        if not member.filename:
            raise InputError("The zip is damaged: a file in it has no name.")
        if member.compress_type not in BOUNDED:
            raise InputError("The zip's compression is not read. Unpack it and import the folder.")
        if ".." in name.parts or (name.is_absolute() and not member.is_dir()):
            raise InputError(f"The zip holds “{name}”, which is a path outside it.")
        if len(name.parts) > limits.ZIP_DEPTH:
            raise InputError(f"The zip's folders go deeper than the limit of {limits.ZIP_DEPTH}.")
        if name in seen and not member.is_dir():
            raise InputError(f"The zip holds two files named “{name}”.")
        seen.add(name)
