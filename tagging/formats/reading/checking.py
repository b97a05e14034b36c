"""What every record must satisfy, whichever format it came in."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from tagging import limits
from tagging.alignment import TokenIndex
from tagging.dates import read_time
from tagging.errors import InputError
from tagging.formats.options import ReadOptions
from tagging.formats.reading import json_items
from tagging.formats.reports import Entry, storable
from tagging.records import Record
from tagging.spans import Offsets, Span, check_inside, shorten, tidy

SPLITS = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
    "held": "held",
    "": "",
}
_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")  # in JSON, where a backslash is doubled
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_encode = msgspec.json.Encoder().encode


def checked(entry: Entry, options: ReadOptions) -> Entry:
    """The entry tidied, with a note of each change. Raises InputError if it cannot be taken."""
    record, notes = entry.record, list(map(storable, entry.notes))
    _check_storable(record)
    _check_length("text", record.text, limits.TEXT_LENGTH)
    if not record.text.strip():
        raise InputError("The text is empty.")
    _check_tokens(record)
    if record.tokens is not None:
        record = _with_clean_tokens(record, notes)
    if not 0 <= record.wanted <= limits.ANNOTATORS_WANTED:
        raise InputError(f"“wanted” is past the limit of {limits.ANNOTATORS_WANTED:,} annotators.")
    changes: dict[str, Any] = {}
    if record.id or record.group:
        _check_length("id", record.id or "", limits.ID_LENGTH)
        _check_length("group", record.group, limits.ID_LENGTH)
    if record.split:
        changes["split"] = _split(record.split)
    if record.time is not None:
        changes["time"] = read_time(record.time, options.day_first) if record.time.strip() else None
    if record.spans:
        changes["spans"] = _tidy(record.text, record.spans, notes)
    if record.suggestions:
        changes["suggestions"] = _tidy(record.text, record.suggestions, notes, "Suggestions: ")
    if record.annotations:
        _check_annotators(record)
        changes["annotations"] = [
            replace(work, spans=_tidy(record.text, work.spans, notes, f"{work.annotator}: "))
            for work in record.annotations
        ]
    for ruling in record.decisions:
        _check_name("adjudicator", ruling.by or "-", limits.ANNOTATOR_LENGTH)
        if not 0 <= ruling.start < ruling.end <= len(record.text):
            raise InputError(f"The decision from {ruling.start} to {ruling.end} is off the text.")
        for span in (*ruling.spans, *ruling.weighed, *ruling.spared):
            check_inside(record.text, span)
            _check_name("label", span.label or "-", limits.LABEL_LENGTH)
    entry.record, entry.notes = replace(record, **changes) if changes else record, notes
    return entry


def _check_storable(record: Record) -> None:
    if record.meta:
        _check_depth(record.meta)
    try:
        data = _encode(record)
    except UnicodeEncodeError:
        raise InputError(
            "The record holds half of a surrogate pair, such as an emoji cut in two. Remove it."
        ) from None
    if b"\\u0000" in data and _NUL.search(data):
        raise InputError(
            "The record holds a NUL character, which cannot be stored. Remove it, or name the "
            "encoding if the file is UTF-16."
        )


def _check_depth(meta: dict[str, Any]) -> None:
    level: list[Any] = [meta]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for each in level
            for child in (each.values() if isinstance(each, dict) else each)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise InputError(json_items.TOO_DEEP)


def _check_length(what: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise InputError(
            f"The {what} “{shorten(value, 30)}” has {len(value):,} characters, and the limit is "
            f"{limit:,}."
        )


def _check_name(what: str, name: str, limit: int) -> None:
    _check_length(what, name, limit)
    if not name.strip() or _CONTROL.search(name):
        raise InputError(f"The {what} {name!r} is blank, or holds a tab or a line break.")


def _check_annotators(record: Record) -> None:
    for name, count in Counter(work.annotator for work in record.annotations).items():
        _check_name("annotator", name, limits.ANNOTATOR_LENGTH)
        if count > 1:
            raise InputError(f"“{name}” has {count} annotations of this document. Keep one.")


def _check_tokens(record: Record) -> None:
    text, tokens, sentences = record.text, record.tokens or (), record.sentences or ()
    _check_ranges("token", tokens, text)
    _check_ranges("sentence", sentences, text)
    if record.forms is not None and len(record.forms) != len(tokens):
        raise InputError(f"There are {len(record.forms)} forms for {len(tokens)} tokens.")
    if tokens and len(sentences) > 1:
        index = TokenIndex(tokens)
        for start, _ in sentences:
            first, after = index.touching(start, start)
            if first < after:
                raise InputError(f"The sentence that starts at {start} cuts a token in two.")


def _with_clean_tokens(record: Record, notes: list[str]) -> Record:
    """Supplied tokens have no whitespace at their edges, and leave no word out."""
    text, tokens = record.text, record.tokens or []
    quotes = [text[start:end] for start, end in tokens]
    if quotes == text.split():
        return record
    edges = [0, *(edge for token in tokens for edge in token), len(text)]
    between = "".join([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
    if not tokens or any(map(str.isalnum, set(between))):
        left_out = shorten(" ".join(between.split()), 30)
        notes.append(f"Did not use the file's tokens: they leave out “{left_out}”.")
        return replace(record, tokens=None, forms=None)
    trimmed = list(map(str.strip, quotes))
    if trimmed == quotes:
        return record
    notes.append("Took the whitespace out of the file's tokens.")
    kept = [at for at, quote in enumerate(trimmed) if quote]
    starts = [(tokens[at][1] - len(quotes[at].lstrip()), len(trimmed[at])) for at in kept]
    return replace(
        record,
        tokens=[(start, start + length) for start, length in starts],
        forms=record.forms and [record.forms[at] for at in kept],
    )


def _check_ranges(what: str, ranges: Sequence[Offsets], text: str) -> None:
    reach = 0
    for start, end in ranges:
        if not reach <= start < end:
            raise InputError(
                f"The {what} from {start} to {end} is empty, out of order or overlaps the last."
            )
        reach = end
    if reach > len(text):
        raise InputError(
            f"A {what} ends at {reach}, past the text, which has {len(text)} characters."
        )


def _tidy(text: str, spans: list[Span], notes: list[str], whose: str = "") -> list[Span]:
    if len(spans) > limits.SPANS:
        raise InputError(f"The document has more than the limit of {limits.SPANS:,} spans.")
    for label in dict.fromkeys([span.label for span in spans]):
        if label:
            _check_name("label", label, limits.LABEL_LENGTH)
            if label != label.strip():
                notes.append(f"{whose}Trimmed the label “{label}”: it had whitespace at an edge.")
                spans = [replace(s, label=label.strip()) if s.label == label else s for s in spans]
    spans, changes = tidy(text, spans)
    notes += [whose + change for change in changes]
    return spans


def _split(name: str) -> str:
    try:
        return SPLITS[name.strip().lower()]
    except KeyError:
        raise InputError(f"“{shorten(name)}” is not a split. Use train, dev or test.") from None
