"""A tagger's file: a zip of JSON and NumPy arrays. Reading one never runs code from it."""

import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from tagging.errors import InputError
from tagging.publishing import published

Location = str | os.PathLike[str]


class Header(msgspec.Struct):
    tagger: str
    card: dict[str, Any]
    settings: dict[str, Any]
    # Raise this with any change, to features too, under which old weights would tag wrongly.
    format: Literal[1] = 1


def write(path: Location, header: Header, learned: Mapping[str, Any]) -> None:
    """The file appears whole or not at all: workers may be reading the one that it replaces."""
    import numpy as np

    arrays = {name: value for name, value in learned.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in learned.items() if name not in arrays}
    with (
        published(Path(path), folder=False) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("header.json", msgspec.json.format(msgspec.json.encode(header)))
        archive.writestr("learned.json", msgspec.json.encode(values))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def read(path: Location) -> tuple[Header, dict[str, Any]]:
    import numpy as np

    try:
        with ZipFile(path) as archive:
            header = msgspec.json.decode(archive.read("header.json"), type=Header)
            learned = msgspec.json.decode(archive.read("learned.json"), type=dict[str, Any])
            for name in archive.namelist():
                if name.endswith(".npy"):
                    with archive.open(name) as file:
                        learned[name.removesuffix(".npy")] = np.load(file, allow_pickle=False)
    except (OSError, BadZipFile, zlib.error, KeyError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            f"“{Path(path).name}” is not a tagger that this version of Goldspan can read "
            f"({error}). Download it again, or train a new one."
        ) from None
    return header, learned
