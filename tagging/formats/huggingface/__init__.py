"""Hugging Face's JSON Lines for token classification: a list of tokens and a list of tags."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.huggingface.dataset import IGNORED, Writer
from tagging.formats.reading.checking import SPLITS
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tags import style_of
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.rows import MASK
from tagging.spans import shorten

__all__ = ["Writer", "columns_of", "read", "recognises"]

_KEYS = {
    "token": ("tokens", "words"),
    "tag": ("ner_tags", "tags", "ner", "labels", "label", "pos_tags", "upos", "chunk_tags"),
}
_NAME_FILES = (
    "labels.json label.json dataset_info.json dataset_infos.json config.json labels.txt README.md"
)


def recognises(source: Source) -> Match:
    fitting = 0
    for sample in source.samples:
        roles = _roles(sample, source)
        words = sample.get(roles.get("token", ""))
        if isinstance(words, list) and words and isinstance(words[0], str):
            fitting += "tag" in roles or "text" not in sample
    return Match.SURE if fitting * 2 >= len(source.samples) > 0 else Match.NO


def columns_of(source: Source) -> Columns:
    keys = {key: None for sample in source.samples for key in sample}
    return Columns(list(keys), _roles(keys, source))


def read(source: Source) -> Iterator[Entry | Rejection]:
    roles = columns_of(source).roles
    token_key, tag_key = roles.get("token", "tokens"), roles.get("tag", "")
    sample = [row[tag_key] for row in source.samples if isinstance(row.get(tag_key), list)]
    numbered = any(type(tag) is int for tags in sample for tag in tags)
    names = _label_names(source, tag_key) if numbered else {}
    spelled = [
        [names.get(tag, MASK) if type(tag) is int else str(tag) for tag in t] for t in sample
    ]
    style = style_of(spelled) if tag_key else None
    file_name = source.path.stem
    split = next((SPLITS[x] for x in re.findall("[a-z]+", file_name.lower()) if x in SPLITS), "")

    def convert(row: dict[str, Any], line: int) -> Entry | Rejection:
        words, tags = row.pop(token_key, None), row.pop(tag_key, None)
        if not isinstance(words, list) or not words:
            raise InputError(f"The record needs a list of words under “{token_key}”.")
        if not all(isinstance(word, str) and word.strip() for word in words):
            raise InputError(f"One of the “{token_key}” is blank, or is not a string.")
        if tags is not None and (not isinstance(tags, list) or len(tags) != len(words)):
            raise InputError(f"“{tag_key}” must be a list of {len(words)} tags, one a token.")
        draft = Draft(line, None if tags is None else style, _id(row.pop("id", None), file_name))
        raw = row["text"] if isinstance(row.get("text"), str) else None
        tags = [_name(tag, names) for tag in tags or ()]
        draft.add([word.strip() for word in words], tags, [line] * len(words), raw)
        record = draft.record()
        if part := row.get("sentence") or row.get("window"):
            record = replace(
                record, id=f"{record.id}#{part}" if record.id and type(part) is int else record.id
            )
        if type(row.get("group")) in (str, int):
            record = replace(record, group=str(row.pop("group")))
        rest = {key: value for key, value in row.items() if value not in (None, record.text)}
        kept = {f"key “{shorten(key)}”": 1 for key in rest}
        return source.entry(replace(record, meta=rest, split=split), line, draft.notes, kept)

    return source.entries(convert)


def _roles(keys: dict[str, Any], source: Source) -> dict[str, str]:
    spelled = {key.lower(): key for key in keys}
    found = {
        role: source.options.columns.get(role) or next(filter(None, map(spelled.get, names)), "")
        for role, names in _KEYS.items()
    }
    return {role: key for role, key in found.items() if key}


def _id(value: object, file_name: str) -> str | None:
    """Datasets number their rows from 0 in each file, so a number alone names no document."""
    if value is None:
        return None
    return f"{file_name}-{value}" if str(value).isdigit() else str(value)


def _name(tag: object, names: dict[int, str]) -> str:
    if isinstance(tag, str):
        return tag
    if tag is None or tag in (IGNORED, -1):
        return MASK
    if type(tag) is not int or tag not in names:
        raise InputError(f"The tag {shorten(str(tag))} is not among the {len(names)} label names.")
    return names[tag]


def _label_names(source: Source, key: str) -> dict[int, str]:
    """From the files that datasets and models come with, beside this one or above data/."""
    folder = source.path.resolve().parent
    for each in (folder, folder.parent) if folder.name == "data" else (folder,):
        for path in (each / name for name in _NAME_FILES.split()):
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
