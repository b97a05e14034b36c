"""The small changes that a record gets on its way in. Each that could matter leaves a note."""

from typing import Any
from unicodedata import combining

from msgspec.structs import replace

from tagging.dates import read_time
from tagging.errors import InputError, shorten
from tagging.records import Record
from tagging.spans import Span, stripped, trim

SPLITS = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
    "held": "held",
}


def tidied(record: Record, day_first: bool | None, notes: list[str]) -> Record:
    """Raises InputError for a split or a time that cannot be read."""
    if record.tokens is not None:
        record = _with_clean_tokens(record, notes)
    text = record.text
    changes: dict[str, Any] = {}
    if record.split:
        changes["split"] = _split(record.split)
    if record.time is not None:
        changes["time"] = read_time(record.time, day_first) if record.time.strip() else None
    if record.spans:
        changes["spans"] = tidy_spans(text, record.spans, notes)
    if record.unreviewed:
        changes["unreviewed"] = tidy_spans(text, record.unreviewed, notes)
    if record.suggestions:
        changes["suggestions"] = tidy_spans(text, record.suggestions, notes, "Suggestions: ")
    if record.annotations:
        changes["annotations"] = [
            replace(work, spans=tidy_spans(text, work.spans, notes, f"{work.annotator}: "))
            for work in record.annotations
        ]
    return replace(record, **changes) if changes else record


def tidy_spans(text: str, spans: list[Span], notes: list[str], whose: str = "") -> list[Span]:
    """The spans and their labels trimmed, each span once, and in order."""
    for label in dict.fromkeys([span.label for span in spans]):
        if label and label != label.strip():
            notes.append(f"{whose}Trimmed the label “{label}”: it had whitespace at an edge.")
            spans = [replace(s, label=label.strip()) if s.label == label else s for s in spans]
    kept: dict[Span, Span] = {}
    for span in spans:
        trimmed = trim(text, span)
        if trimmed is None:
            notes.append(f"{whose}Left out {span.describe(text)}: it holds only whitespace.")
            continue
        if trimmed is not span:
            notes.append(
                f"{whose}Trimmed the span from {span.start} to {span.end} to "
                f"{trimmed.describe(text)}: it had whitespace at an edge."
            )
        if trimmed.bare() in kept:
            notes.append(f"{whose}Kept {trimmed.describe(text)} once: it is repeated.")
        else:
            kept[trimmed.bare()] = trimmed
    if not text.isascii():
        notes += [
            f"{whose}Check {span.describe(text)}: it parts a letter from its accent. Was the text "
            "normalized after it was marked?"
            for span in kept
            if _parts_an_accent(text, span.start) or _parts_an_accent(text, span.end)
        ]
    return sorted(kept.values())


def _parts_an_accent(text: str, at: int) -> bool:
    return 0 < at < len(text) and combining(text[at]) > 0 and text[at - 1].isalpha()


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
    if quotes == list(map(str.strip, quotes)):
        return record
    notes.append("Took the whitespace out of the file's tokens.")
    kept = [at for at, quote in enumerate(quotes) if not quote.isspace()]
    return replace(
        record,
        tokens=[stripped(text, *tokens[at]) for at in kept],
        forms=record.forms and [record.forms[at] for at in kept],
    )


def _split(name: str) -> str:
    spelling = name.strip().lower()
    if spelling and spelling not in SPLITS:
        raise InputError(f"“{shorten(name)}” is not a split. Use train, dev or test.")
    return SPLITS.get(spelling, "")
