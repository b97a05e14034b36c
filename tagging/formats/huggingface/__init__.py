"""Hugging Face's JSON Lines for token classification: a list of tokens and a list of tags."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.huggingface.dataset import IGNORED, Writer
from tagging.formats.huggingface.label_names import label_names
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tags import MASK, style_of
from tagging.formats.reading.tidying import SPLITS
from tagging.formats.reports import Columns, Entry, Rejection

__all__ = ["Writer", "columns_of", "read", "recognises"]

_KEYS = {
    "token": ("tokens", "words"),
    "tag": ("ner_tags", "tags", "ner", "labels", "label", "pos_tags", "upos", "chunk_tags"),
}


def recognises(source: Source) -> Match:
    fitting = 0
    for sample in source.samples:
        roles = _roles(sample, source)
        words = sample.get(roles.get("token", ""))
        if isinstance(words, list) and words and isinstance(words[0], str):
            fitting += "tag" in roles or "text" not in sample
    return Match.SURE if fitting * 2 >= len(source.samples) > 0 else Match.NO


def columns_of(source: Source) -> Columns:
    return Columns(source.keys, _roles(source.keys, source))


def read(source: Source) -> Iterator[Entry | Rejection]:
    roles = columns_of(source).roles
    token_key, tag_key = roles.get("token", "tokens"), roles.get("tag", "")
    sample = [row[tag_key] for row in source.samples if isinstance(row.get(tag_key), list)]
    numbered = any(type(tag) is int for tags in sample for tag in tags)
    names = label_names(source, tag_key) if numbered else {}
    spelled = [
        [names.get(tag, MASK) if type(tag) is int else str(tag) for tag in tags] for tags in sample
    ]
    style = style_of(spelled) if tag_key else None
    file_name = source.path.stem
    name_parts = re.findall("[a-z]+", file_name.lower())  # as in train-00000-of-00001
    split = next((SPLITS[part] for part in name_parts if part in SPLITS), "")

    def convert(row: dict[str, Any], line: int) -> Entry:
        words, tags = row.pop(token_key, None), row.pop(tag_key, None)
        if not isinstance(words, list) or not words:
            raise InputError(f"The record needs a list of words under “{token_key}”.")
        if not all(isinstance(word, str) and word.strip() for word in words):
            raise InputError(f"One of the “{token_key}” is blank, or is not a string.")
        if tags is not None and (not isinstance(tags, list) or len(tags) != len(words)):
            raise InputError(f"“{tag_key}” must be a list of {len(words)} tags, one a token.")
        draft = Draft(line, None if tags is None else style, _id(row, file_name))
        raw = row["text"] if isinstance(row.get("text"), str) else None
        tags = [_name(tag, names) for tag in tags or ()]
        draft.add([word.strip() for word in words], tags, [line] * len(words), raw)
        record = draft.record()
        if type(row.get("group")) in (str, int):
            record = replace(record, group=str(row.pop("group")))
        rest = {key: value for key, value in row.items() if value not in (None, record.text)}
        for key in rest:
            draft.findings.count(f"key “{shorten(key)}”")
        return source.entry(replace(record, meta=rest, split=split), line, draft.findings)

    return source.entries(convert)


def _roles(keys: Collection[str], source: Source) -> dict[str, str]:
    spelled = {key.lower(): key for key in keys}
    found = {
        role: source.picked.get(role) or next(filter(None, map(spelled.get, names)), "")
        for role, names in _KEYS.items()
    }
    return {role: key for role, key in found.items() if key}


def _id(row: dict[str, Any], file_name: str) -> str | None:
    """Takes the id out of the row, and makes it one that no other row has."""
    if (value := row.pop("id", None)) is None:
        return None
    # Datasets number their rows from 0 in each file, and an export has several for one document.
    name = f"{file_name}-{value}" if str(value).isdigit() else str(value)
    part = row.get("sentence") or row.get("window")
    return f"{name}#{part}" if name and part and type(part) is int else name


def _name(tag: object, names: dict[int, str]) -> str:
    if isinstance(tag, str):
        return tag
    if tag is None or tag in (IGNORED, -1):
        return MASK
    if type(tag) is not int or tag not in names:
        raise InputError(f"The tag {shorten(str(tag))} is not among the {len(names)} label names.")
    return names[tag]
