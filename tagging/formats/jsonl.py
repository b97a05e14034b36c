"""The native format: the JSON form of a record on each line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from tagging.errors import InputError
from tagging.formats.reading import json_items
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.records import Record, Work
from tagging.spans import QuotedSpan, Span, shorten

ROLES = ("text", "id", "group", "time", "split")
_RECORD_KEYS = frozenset(Record.__struct_fields__)
_WORK_KEYS = frozenset(Work.__struct_fields__)
_SPAN_KEYS = frozenset(QuotedSpan.__struct_fields__)


def recognises(source: Source) -> Match:
    if source.suffix in json_items.SUFFIXES:
        return Match.FALLBACK
    if source.samples and "text" in _roles(source.samples[0], source):
        return Match.LIKELY
    return Match.NO


def columns_of(source: Source) -> Columns:
    keys = {key: None for sample in source.samples for key in sample}
    return Columns(list(keys), _roles(keys, source))


def read(source: Source) -> Iterator[Entry | Rejection]:
    def convert(item: dict[str, Any], line: int) -> Entry:
        record, kept = to_record(item, source)
        return source.entry(record, line, kept=kept)

    return source.entries(convert)


def to_record(item: dict[str, Any], source: Source) -> tuple[Record, Counter[str]]:
    """The record, with the keys that it has no field for in its metadata, and counts of those."""
    fields = _fields(item, source)
    if not isinstance(fields.get("text"), str):
        keys = shorten(", ".join(item), 100) or "none"
        raise InputError(f"The record needs a string under “text”. Its keys are: {keys}.")
    _credit_annotators(fields)
    extras = {key: fields.pop(key) for key in list(fields) if key not in _RECORD_KEYS}
    kept = Counter(f"key “{shorten(key)}”" for key in extras)
    unmodelled: list[dict[str, Any]] = []
    try:
        for key in ("spans", "suggestions"):
            if fields.get(key) is not None:
                fields[key] = _spans(fields[key], fields["text"], unmodelled)
        if isinstance(fields.get("annotations"), list):
            works = fields["annotations"]
            fields["annotations"] = [_work(work, fields["text"], unmodelled) for work in works]
        if unmodelled:
            extras["other_keys"] = unmodelled
            kept["spans or annotations with other keys"] = len(unmodelled)
        if extras or "meta" in fields:
            fields["meta"] = _merged(fields.get("meta", {}), extras)
        return msgspec.convert(fields, Record), kept
    except msgspec.ValidationError as error:
        raise InputError(f"The record does not fit the format: {error}.") from None


def _credit_annotators(fields: dict[str, Any]) -> None:
    """Spans that name an `annotator`, or whose record does, are that person's and not gold."""
    spans = fields.get("spans")
    if not isinstance(spans, list) or "annotations" in fields:
        return
    own = fields.pop("annotator") if type(fields.get("annotator")) in (str, int) else ""
    theirs: dict[str, list[object]] = {str(own): []} if own != "" else {}
    for span in spans:
        name = span.pop("annotator", None) if isinstance(span, dict) else None
        theirs.setdefault(str(own if name is None else name), []).append(span)
    if theirs.keys() - {""}:
        fields["spans"] = theirs.pop("", None)
        fields["annotations"] = [{"annotator": name, "spans": x} for name, x in theirs.items()]


def _roles(keys: Iterable[str], source: Source) -> dict[str, str]:
    """The key that plays each role: the one picked, or the role's name however it is cased."""
    spelled = {key.strip().lower(): key for key in keys}
    found = {role: role if role in keys else spelled[role] for role in ROLES if role in spelled}
    return found | {r: key for r, key in source.options.columns.items() if r in ROLES and key}


def _fields(item: dict[str, Any], source: Source) -> dict[str, Any]:
    roles = _roles(item, source)
    fields = {}
    for key, value in _present(item).items():
        if key not in roles.values():
            name = key.lower() if key.lower() in _RECORD_KEYS and key.lower() not in item else key
            fields[f"original_{name}" if name in roles else name] = value
    for role, key in roles.items():
        if (value := item.get(key)) not in (None, "") or (role == "text" and value == ""):
            fields[role] = _string(value)
    return fields


def _present(item: dict[str, Any]) -> dict[str, Any]:
    """A null is the same as a key left out."""
    return {key: value for key, value in item.items() if value is not None}


def _string(value: object) -> object:
    """A number that stands for a name, as a string. pandas writes 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else value


def _merged(meta: object, extras: dict[str, Any]) -> dict[str, Any]:
    merged = dict(meta) if isinstance(meta, dict) else {"meta": meta}
    for key, value in extras.items():
        while key in merged:
            key += "_"
        merged[key] = value
    return merged


def _work(item: object, text: str, unmodelled: list[dict[str, Any]]) -> object:
    if not isinstance(item, dict):
        return item
    work = _present(item)
    if not _WORK_KEYS.issuperset(work):
        unmodelled.append({k: v for k, v in work.items() if k not in _WORK_KEYS - {"annotator"}})
    if "annotator" in work:
        work["annotator"] = _string(work["annotator"])
    if "spans" in work:
        work["spans"] = _spans(work["spans"], text, unmodelled)
    return work


def _spans(items: object, text: str, unmodelled: list[dict[str, Any]]) -> list[Span]:
    if not isinstance(items, list):
        raise InputError("Spans must be a list.")
    spans = []
    for item in items:
        if isinstance(item, list) and len(item) == 3:
            item = dict(zip(("start", "end", "label"), item, strict=True))
        if not isinstance(item, dict):
            raise InputError(
                'A span must be an object, as in {"start": 0, "end": 4, "label": "X"}.'
            )
        if not _SPAN_KEYS.issuperset(item):
            unmodelled.append(item)
        try:
            quoted = msgspec.convert(_present(item), QuotedSpan, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"A span is wrong: {str(error).removesuffix('.')}.") from None
        spans.append(quoted.checked(text))
    return spans


class Writer(BaseWriter[bytes]):
    holds = frozenset(
        [
            "overlaps",
            "unknown",
            "unasked",
            "unfinished",
            "values",
            "attributes",
            "comments",
            "annotations",
            "decisions",
            "suggestions",
            "metadata",
            "groups",
            "times",
        ]
    )
    _decoder = msgspec.json.Decoder(Record)

    def encode(self, record: Record, notes: list[str]) -> bytes:
        line = msgspec.json.encode(record)
        if not line.isascii():
            # Some readers take these for line ends.
            for mark in "\x85\u2028\u2029":
                line = line.replace(mark.encode(), b"\\u%04x" % ord(mark))
        return line + b"\n"

    def decode(self, piece: bytes) -> Record:
        return self._decoder.decode(piece)

    def save(self, pieces: Iterable[bytes], target: Path) -> None:
        with target.open("wb") as file:
            file.writelines(pieces)
