"""Prodigy's JSONL: one line for each answer that a session gave about a text."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, Literal
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.reading.fields import foreign_record, shaped
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.offsets import Quote, ruler_for
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Entry, Rejection
from tagging.records import Record, Work
from tagging.spans import Offsets, Span

_ANSWERS = ("accept", "reject", "ignore")
_BOOKKEEPING = ("_input_hash", "_task_hash", "_timestamp", "_is_binary")
_WITHOUT_SPANS = ("classification", "choice", "text", "text_input", "html")


class _Mark(msgspec.Struct):
    start: int
    end: int
    label: str
    text: str | None = None
    score: float | None = None


class _Token(msgspec.Struct):
    text: str
    start: int
    end: int


class _Task(msgspec.Struct, rename={"view": "_view_id", "session": "_session_id"}):
    answer: Literal["accept", "reject", "ignore"] | None = None
    spans: list[_Mark] | None = None
    tokens: list[_Token] | None = None
    relations: list[Any] | None = None
    accept: list[Any] | None = None  # the options chosen for the whole text
    flagged: bool = False
    view: str | None = None
    session: str | int | None = None
    annotator: str | int | None = msgspec.field(default=None, name="_annotator_id")

    @property
    def who(self) -> str:
        return str(self.annotator or self.session or "")


_READ = frozenset([*_Task.__struct_encode_fields__, *_BOOKKEEPING])


def recognises(source: Source) -> Match:
    return Match.SURE if any(map(_is_prodigy, source.samples)) else Match.NO


def _is_prodigy(item: dict[str, Any]) -> bool:
    tokens = item.get("tokens")
    placed = isinstance(tokens, list) and any(isinstance(t, dict) and "start" in t for t in tokens)
    return placed or "_task_hash" in item or item.get("answer") in _ANSWERS or _is_pattern(item)


def _is_pattern(item: dict[str, Any]) -> bool:
    return "pattern" in item and "label" in item and "text" not in item


def read(source: Source) -> Iterator[Entry | Rejection]:
    if source.samples and all(map(_is_pattern, source.samples)):
        raise InputError("The file holds Prodigy's match patterns, and no documents.")

    def convert(item: dict[str, Any], line: int) -> Entry:
        findings = Findings("prodigy")
        task = shaped(item, _Task, "The record")
        others = {key: value for key, value in item.items() if key not in _READ}
        record = foreign_record(others, source.picked, findings)
        for what, items in (("relations", task.relations), ("document labels", task.accept)):
            findings.keep(what, [{"annotator": task.who, "value": each} for each in items or ()])
        tokens = _tokens(record.text, task, findings)
        record = replace(record, id=record.id or _id(record.text), tokens=tokens)
        return source.entry(_answered(record, task, findings), line, findings)

    return source.entries(convert)


def _id(text: str) -> str:
    """The same for each session's line. Prodigy's own hash has 32 bits, and so collides."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _answered(record: Record, task: _Task, findings: Findings) -> Record:
    marks = task.spans or []
    quotes = [Quote([(mark.start, mark.end)], mark.text) for mark in marks]
    ruler = ruler_for(record.text, quotes, findings.notes)
    spans = [Span(*ruler.range(mark.start, mark.end), mark.label) for mark in marks]
    annotator = task.who
    turned_down = task.answer in ("reject", "ignore")
    if turned_down:
        answer = {"answer": task.answer, "annotator": annotator, "spans": spans}
        findings.keep("rejected or ignored answers", [msgspec.to_builtins(answer)])
    if task.view in _WITHOUT_SPANS or (task.spans is None and task.answer is None):
        return replace(record, suggestions=spans or None)
    if task.view == "ner":
        if turned_down:
            return record
        findings.notes.append(
            "Read the spans as suggestions: a yes to them says nothing about the rest of the text."
        )
        scored = zip(spans, marks, strict=True)
        return replace(record, suggestions=[replace(s, confidence=m.score) for s, m in scored])
    if not annotator:
        findings.keep("flags", ["flagged"] if task.flagged else [])
        return record if turned_down else replace(record, spans=spans)
    if turned_down:
        work = Work(annotator, [], "skipped", f"Answered “{task.answer}” in Prodigy.")
    else:
        work = Work(annotator, spans, note="Flagged in Prodigy." if task.flagged else "")
    return replace(record, annotations=[work])


def _tokens(text: str, task: _Task, findings: Findings) -> list[Offsets] | None:
    """Most spans quote nothing, but their tokens do."""
    tokens = task.tokens or []
    reach = 0
    for token in tokens:
        if not reach <= token.start < token.end or text[token.start : token.end] != token.text:
            break
        reach = token.end
    else:
        return [(token.start, token.end) for token in tokens] or None
    starts = {mark.start for mark in task.spans or ()}
    ends = {mark.end for mark in task.spans or ()}
    for token in tokens:
        found = text[token.start : token.end]
        at_edge = token.start < token.end and (token.start in starts or token.end in ends)
        if at_edge and token.text != "[UNK]" and _letters(token.text) != _letters(found):
            raise InputError(
                f"A span's token from {token.start} to {token.end} is “{shorten(token.text)}”, "
                f"but the text there is “{shorten(found)}”."
            )
    findings.notes.append("Did not use the file's tokens: they are not spelled as the text is.")
    findings.keep("tokens", msgspec.to_builtins(tokens))
    return None


def _letters(word: str) -> str:
    """What a word piece, such as “##rene”, still has in common with its text."""
    return "".join(filter(str.isalnum, normalize("NFKD", word.lstrip("Ġ")).casefold()))
