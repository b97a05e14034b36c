"""The names of a dataset's numbered tags."""

import json
import re
from contextlib import suppress
from pathlib import Path

from tagging.errors import InputError
from tagging.formats.reading.source import Source

_FILES = (
    "labels.json",
    "label.json",
    "dataset_info.json",
    "dataset_infos.json",
    "config.json",
    "labels.txt",
    "README.md",
)


def label_names(source: Source, key: str) -> dict[int, str]:
    """From the files that datasets and models come with, beside this one or above data/."""
    folder = source.path.resolve().parent
    for each in (folder, folder.parent) if folder.name == "data" else (folder,):
        for path in (each / name for name in _FILES):
            with suppress(OSError, ValueError, RecursionError):
                if names := _names_in(source.beside(path).text(), path, key):
                    return names
    raise InputError(
        f"The “{key}” are numbers, and no names for them were found. Put a labels.txt beside the "
        "file, with one name a line from number 0 on, or import the dataset's whole folder."
    )


def _names_in(text: str, path: Path, key: str) -> dict[int, str]:
    if path.suffix == ".json":
        return _names_in_json(json.loads(text), key)
    if path.suffix == ".txt":
        return dict(enumerate(line.strip() for line in text.rstrip().splitlines()))
    # A dataset card lists them under the feature's name, each as  '1': B-PER
    feature = re.search(rf"- name: {re.escape(key)}\s*\n((?: +[^- ].*\n)+)", text)
    listed = re.findall(r"^ +'?(\d+)'?: (.+?)\s*$", feature[1] if feature else "", re.MULTILINE)
    return {int(n): json.loads(name) if name[0] == '"' else name.strip("'") for n, name in listed}


def _names_in_json(found: object, key: str) -> dict[int, str]:
    if isinstance(found, list) and all(isinstance(name, str) for name in found):
        return dict(enumerate(found))
    if not isinstance(found, dict):
        return {}
    for step in (key, "features", "feature", "names", "id2label"):
        if step in found:
            return _names_in_json(found[step], key)
    if all(type(number) is int for number in found.values()):
        return {number: name for name, number in found.items()}
    if all(number.isdigit() for number in found):
        return {int(number): str(name) for number, name in found.items()}
    # dataset_infos.json has one entry for each configuration.
    return _names_in_json(next(iter(found.values())), key) if len(found) == 1 else {}
