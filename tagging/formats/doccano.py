"""doccano's JSONL. Its spans quote nothing, so the way that they are counted must be inferred."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from tagging.errors import InputError
from tagging.formats.reading.fields import foreign_fields, foreign_record, shaped, with_spans
from tagging.formats.reading.findings import Findings, pointer
from tagging.formats.reading.offsets import (
    CODE_POINTS,
    GRAPHEMES,
    LF,
    UTF16,
    UTF16_LF,
    Counting,
    Ruler,
)
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tidying import SPLITS
from tagging.formats.reports import Entry, Rejection
from tagging.formats.writing.base import LinesWriter
from tagging.records import Record
from tagging.spans import Span

_SPAN_KEYS = ("entities", "label", "labels")
_COUNTINGS = (UTF16, CODE_POINTS, UTF16_LF, LF, GRAPHEMES)  # doccano's own wins a tie
_STATED = {"utf-16": UTF16, "code points": CODE_POINTS}  # under the key "offsets"
_ENOUGH = 300  # records whose spans tell the countings apart
_PLAINLY = 6  # the lead, in points of `_fit`, at which one record speaks against its file


class _Mark(NamedTuple):
    start: int
    end: int
    label: str | int
    id: Any = None


def recognises(source: Source) -> Match:
    samples = source.samples
    if any("spans" in item or "annotation_id" in item or "tokens" in item for item in samples):
        return Match.NO
    lists = [item[key] for item in samples for key in _SPAN_KEYS if isinstance(item.get(key), list)]
    marks = [mark for each in lists for mark in each]
    exported = any("Comments" in item for item in samples)
    fits = exported or not marks or any(map(_is_mark, marks))
    return Match.SURE if lists and fits else Match.NO


def read(source: Source) -> Iterator[Entry | Rejection]:
    annotator = _annotator(source)
    keys = [key for key in _SPAN_KEYS if not _classifies(source, key)]
    counting = cache(lambda: _weigh_file(source, keys))

    def convert(item: dict[str, Any], line: int) -> Entry:
        findings = Findings("doccano")
        record, marks, stated = _parse(item, keys, source, findings)
        if marks is None:
            return source.entry(record, line, findings)
        ruler = Ruler(record.text, stated or CODE_POINTS)
        if not stated and (fits := _fits(record.text, marks)):
            chosen, why = counting()
            ruler = Ruler(record.text, chosen)
            findings.notes.append(f"Read the offsets as {chosen.name}: {why}.")
            if max(fits.values()) >= fits[chosen] + _PLAINLY:
                other = fits.most_common(1)[0][0].name
                findings.notes.append(f"Check this document: its spans fit better as {other}.")
        spans = _spans(ruler, marks)
        findings.keep("relations", _relations(item, marks, spans))
        return source.entry(with_spans(record, spans, annotator), line, findings)

    return source.entries(convert)


def _is_mark(mark: object) -> bool:
    if isinstance(mark, dict):
        return "start_offset" in mark or ("start" in mark and "label" in mark)
    return isinstance(mark, list) and len(mark) == 3


def _classifies(source: Source, key: str) -> bool:
    """Whether a key holds labels of whole documents, so that [] says nothing about entities."""
    values = [item[key] for item in source.samples if item.get(key)]
    return bool(values) and all(
        not isinstance(value, list) or all(isinstance(each, str) for each in value)
        for value in values
    )


def _parse(
    item: dict[str, Any], keys: list[str], source: Source, findings: Findings
) -> tuple[Record, list[_Mark] | None, Counting | None]:
    """The record without its spans, those as the file has them, and the counting that it states."""
    fields = dict(item)
    if "text" not in fields and isinstance(fields.get("data"), str):  # in older exports
        fields["text"] = fields.pop("data")
    lists = [fields.pop(key) for key in keys if fields.get(key) is not None]
    marks = [_mark(mark) for each in lists for mark in shaped(each, list, "The list of spans")]
    for key in ("cats", "Comments", *_SPAN_KEYS):
        if isinstance(fields.get(key), list):
            findings.keep("comments" if key == "Comments" else "document labels", fields.pop(key))
    if lists and isinstance(fields.get("relations"), list):
        del fields["relations"]
    if stated := _STATED.get(str(fields.get("offsets"))):
        del fields["offsets"]
    return foreign_record(fields, source.picked, findings), marks if lists else None, stated


def _mark(mark: object) -> _Mark:
    if isinstance(mark, dict):
        start, end = (mark.get(f"{edge}_offset", mark.get(edge)) for edge in ("start", "end"))
        mark = [start, end, mark.get("label"), mark.get("id")]
    return shaped(mark, _Mark, "A span, which needs a start, an end and a label,")


def _spans(ruler: Ruler, marks: Iterable[_Mark]) -> list[Span]:
    return [Span(*ruler.range(mark.start, mark.end), str(mark.label)) for mark in marks]


def _relations(item: dict[str, Any], marks: list[_Mark], spans: list[Span]) -> Iterator[Any]:
    if isinstance(relations := item.get("relations"), list) and relations:
        named = {str(mark.id): pointer(span) for mark, span in zip(marks, spans, strict=True)}
        for each in shaped(relations, list[dict[str, Any]], "A relation"):
            yield each | {end: named.get(str(each.get(f"{end}_id"))) for end in ("from", "to")}


def _fits(text: str, marks: list[_Mark]) -> Counter[Counting]:
    """How well the spans sit on words in each counting; nothing if all countings agree."""
    reach = text[: max([mark.end for mark in marks], default=0) + 1]
    if not any(counting.pieces(reach) for counting in (UTF16_LF, GRAPHEMES)):
        return Counter()
    return Counter({each: _fit(Ruler(text, each), marks) for each in _COUNTINGS})


def _fit(ruler: Ruler, marks: list[_Mark]) -> int:
    """Minus two for an edge inside a word, one for whitespace taken in, five for the impossible."""
    text, points = ruler.text, 0
    for mark in marks:
        try:
            start, end = ruler.range(mark.start, mark.end)
        except InputError:
            points -= 5
            continue
        points -= text[start].isspace() + text[end - 1].isspace()
        for edge in (start, end):
            points -= 2 * (0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum())
    return points


def _weigh_file(source: Source, keys: list[str]) -> tuple[Counting, str]:
    """The counting that the whole file bears out, and why."""
    total = Counter(dict.fromkeys(_COUNTINGS, 0))
    telling = 0
    for _, item in source.beside(source.path).objects():  # a reading of its own, from the top
        if isinstance(item, dict):
            with suppress(InputError):  # the real reading reports it
                record, marks, stated = _parse(item, keys, source, Findings())
                if marks and not stated:
                    total.update(fits := _fits(record.text, marks))
                    telling += len(set(fits.values())) > 1
        if telling >= _ENOUGH:
            break
    best = max(_COUNTINGS, key=total.__getitem__)
    if total[best] == total[UTF16] == total[CODE_POINTS]:
        return best, (
            "doccano counts so, and the spans do not tell. If they count code points, add "
            '"offsets": "code points" to the record'
        )
    return best, "the file's spans fit their words best that way"


def _annotator(source: Source) -> str:
    """doccano zips one file for each user, and each holds the same documents."""
    if source.root is None:
        return ""

    def documents(each: Source) -> list[Any]:
        named = each.path.stem.lower() not in (*SPLITS, "all")
        return [(item.get("id"), item.get("text")) for item in each.samples] if named else []

    others = (path for path in source.path.parent.glob("*.jsonl") if path != source.path)
    own = documents(source)
    if own and source.samples[0].get("id") is not None:
        with suppress(OSError, UnicodeError):
            if any(documents(source.beside(path)) == own for path in islice(others, 3)):
                return source.path.stem
    return ""


class Writer(LinesWriter):
    holds = frozenset({"overlaps", "metadata", "groups", "times"})

    def encode(self, record: Record, notes: list[str]) -> bytes:
        ruler = Ruler(record.text, UTF16)
        item = foreign_fields(record)
        item["label"] = [
            [ruler.theirs(span.start), ruler.theirs(span.end), span.label]
            for span in record.spans or ()
        ]
        if _fits(record.text, [_Mark(*mark) for mark in item["label"]]):
            item["offsets"] = "utf-16"  # doccano keeps it as metadata, and no reader has to guess
        return msgspec.json.encode(item) + b"\n"

    def decode(self, piece: bytes) -> Record:
        item = msgspec.json.decode(piece)
        ruler = Ruler(item["text"], _STATED.get(item.get("offsets"), CODE_POINTS))
        return Record(text=item["text"], spans=_spans(ruler, map(_mark, item["label"])))
