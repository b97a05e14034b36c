"""Files that were sent to be imported, and wait where a worker can read them."""

import hashlib
import io
import re
import secrets
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Protocol

from django.conf import settings
from django.http import Http404

from annotation.models import User
from annotation.site import outages
from tagging.errors import InputError
from tagging.formats.reading.folders import natural
from tagging.publishing import flush


class Content(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


def root() -> Path:
    return Path(settings.HOME, "uploads")


def keep(files: Iterable[tuple[str, Content]], *, by: User, upload: str | None = None) -> str:
    """Put files, each under a relative path, in a new upload or an earlier one. Gives its name."""
    name = upload or secrets.token_hex(8)
    folder = _folder(name, by) if upload else root() / f"{by.id}-{name}"
    try:
        for path, content in files:
            _write(folder, path, content)
        if not folder.is_dir():
            raise InputError("Choose some files, or paste some text.")
        flush(folder)
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return name


def pasted(text: str) -> tuple[str, Content]:
    """Text as a file. A text file's name is its document's id, so each text has its own."""
    content = text.encode()
    return f"pasted-{hashlib.blake2b(content, digest_size=4).hexdigest()}.txt", io.BytesIO(content)


def paths_of(upload: str, by: User) -> list[Path]:
    """The files and folders at the top of an upload, which only its sender can use."""
    return sorted(_folder(upload, by).iterdir(), key=lambda path: natural(path.name))


def holding(paths: Sequence[str], by: User) -> str | None:
    """The name of the person's upload that these paths are in, if it is still there."""
    folder = Path(paths[0]).parent
    sender, _, name = folder.name.partition("-")
    return name if folder.parent == root() and sender == str(by.id) and folder.is_dir() else None


def discard(paths: Iterable[Path]) -> None:
    """Remove those of the paths that were uploaded."""
    for folder in {path.parent for path in paths}:
        if folder.parent == root():
            shutil.rmtree(folder, ignore_errors=True)


def _folder(upload: str, by: User) -> Path:
    folder = root() / f"{by.id}-{upload}"
    if not (re.fullmatch("[0-9a-f]{16}", upload) and folder.is_dir()):
        raise Http404
    return folder


def _write(folder: Path, name: str, content: Content) -> None:
    parts = PurePosixPath(name.lstrip("/")).parts
    if not parts or ".." in parts or "\0" in name:
        raise InputError(f"{name!r} cannot name an uploaded file.")
    path = folder.joinpath(*parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            shutil.copyfileobj(content, copy)
    except FileExistsError:
        raise InputError(f"Two files are called “{name}”. Rename one, or send a zip.") from None
    except OSError as error:
        if outages.behind(error):
            raise
        raise InputError(f"“{name}” cannot be kept: {error.strerror}.") from None
