"""PubTator: a title and an abstract, then a line for each mention, with its offsets and quote."""

import re
from collections.abc import Iterator

from tagging.errors import InputError
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.lines import BadLine, blocks
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Entry, Rejection
from tagging.records import Record
from tagging.spans import QuotedSpan, Span

_PASSAGE = re.compile(r"([^|\s]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"([^\t]+)\t([0-9]{1,9})\t([0-9]{1,9})\t([^\t]*)\t([^\t]+)\t?(.*)")


def recognises(source: Source) -> Match:
    title = _PASSAGE.match(source.head.lstrip())
    return Match.SURE if title and f"\n{title[1]}|a|" in source.head else Match.NO


def read(source: Source) -> Iterator[Entry | Rejection]:
    for number, lines in blocks(source.lines()):
        try:
            yield _entry(source, number, lines)
        except BadLine as error:
            yield source.reject(error)


def _entry(source: Source, number: int, lines: list[str]) -> Entry:
    title, abstract = map(_PASSAGE.fullmatch, [*lines, ""][:2])
    if not title or not abstract:
        raise BadLine(number, "A document must start with the lines ID|t|title and ID|a|abstract.")
    text = f"{title[3]}\n{abstract[3]}"
    spans, findings = [], Findings()
    rest: dict[str, list[object]] = {"concepts": [], "relations": []}
    for at, line in enumerate(lines[2:], number + 2):
        if not line.startswith(f"{title[1]}\t"):
            raise BadLine(at, f"Expected a line about {title[1]}, or a blank line before this one.")
        if not (mention := _MENTION.fullmatch(line)):
            rest["relations"].append(line)
            continue
        try:
            span = _span(mention, text)
        except InputError as error:
            raise BadLine(at, str(error)) from None
        if text[span.start : span.end] != mention[4]:
            findings.notes.append(
                f"Line {at}: the quote of {span.describe(text)} differs in punctuation."
            )
        spans.append(span)
        if mention[6]:
            rest["concepts"].append([span.start, span.end, mention[6]])
    meta = {what: found for what, found in rest.items() if found}
    for what, found in meta.items():
        findings.count(what, len(found))
    return source.entry(Record(id=title[1], text=text, spans=spans, meta=meta), number, findings)


def _span(mention: re.Match[str], text: str) -> Span:
    """PubTator's quotes have spaces in place of some punctuation."""
    start, end, quote = int(mention[2]), int(mention[3]), mention[4]
    same_words = re.findall(r"\w+", quote) == re.findall(r"\w+", text[start:end])
    return QuotedSpan(start, end, mention[5], text=None if same_words else quote).checked(text)
