"""Putting a file or folder in its place: whole, or not at all."""

import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tagging.errors import InputError

MANY_FILES = 100  # past which it is quicker to flush every disk than each file


@contextmanager
def published(target: Path, *, folder: bool) -> Iterator[Path]:
    """A place beside the target to write to. It becomes the target if nothing goes wrong."""
    zipped = folder and target.suffix.lower() == ".zip"
    _check_free(target, as_folder=folder and not zipped)
    target = target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(dir=target.parent, prefix=".export-")
    except OSError as error:
        raise InputError(f"Cannot write in {target.parent}: {error.strerror}.") from None
    with scratch:
        draft = Path(scratch.name, f"draft{target.suffix}")
        if folder:
            draft.mkdir()
        yield draft
        put(_zip(draft, draft.with_name("zipped")) if zipped else draft, target)


def put(draft: Path, target: Path) -> None:
    """Rename a finished file or folder. From then on, not even a power cut leaves it half there."""
    flush(draft)
    draft.replace(target)
    _flush_names(target.parent)


def flush(path: Path) -> None:
    """Wait until a file, or a folder with all that it holds, is on the disk."""
    paths = [path, *path.rglob("*")]
    if len(paths) > MANY_FILES:
        os.sync()
        return
    for each in paths:
        (_flush_names if each.is_dir() else _fsync)(each)


def _flush_names(folder: Path) -> None:
    with suppress(OSError):  # not every file system does it for a folder
        _fsync(folder)


def _fsync(path: Path) -> None:
    opened = os.open(path, os.O_RDONLY)
    try:
        os.fsync(opened)
    finally:
        os.close(opened)


def _check_free(target: Path, *, as_folder: bool) -> None:
    if not target.exists():
        return
    if not as_folder and not target.is_file():
        raise InputError(f"{target} is not a file. Name a file to write.")
    if as_folder and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is already there. Name a new or empty folder, or a .zip.")


def _zip(folder: Path, target: Path) -> Path:
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            # With no date, owner or system of its own, a member is the same wherever it is made.
            member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            member.compress_type = zipfile.ZIP_DEFLATED
            member.create_system, member.external_attr = 3, 0o100644 << 16
            member.file_size = path.stat().st_size
            with path.open("rb") as source, archive.open(member, "w") as packed:
                shutil.copyfileobj(source, packed)
    return target
