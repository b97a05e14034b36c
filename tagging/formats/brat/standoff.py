"""The lines of a brat .ann file as spans, and spans as those lines."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.lines import BadLine
from tagging.formats.reading.offsets import USUAL, Counting, Misquoted, Quote, ruler_for
from tagging.spans import Offsets, Span, stripped

_RANGE = r"[0-9]{1,12} [0-9]{1,12}"
_MARK = re.compile(rf"(T\S*)\t([^\t]+?) ({_RANGE}(?:;{_RANGE})*) *(?:\t(.*))?")
_OTHER = re.compile(r"([REAMN#*]\S*)\t([^\t]*)(?:\t(.*))?")
_KINDS = {
    "R": "relations",
    "E": "events",
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "#": "notes",
    "*": "equivalences",
}


def spans_of(
    text: str,
    lines: Iterable[tuple[int, str]],
    findings: Findings,
    countings: Sequence[Counting] = USUAL,
    annotator: str = "",
) -> list[Span]:
    """Raises BadLine for the first line that is not brat's, or that misquotes the text."""
    numbers, marks, others = [], [], []
    for number, line in lines:
        line = line.lstrip("\ufeff").rstrip()
        if mark := _MARK.fullmatch(line):
            numbers.append(number)
            marks.append(mark)
        elif other := _OTHER.fullmatch(line):
            others.append(other)
        elif line:
            raise BadLine(
                number,
                f"“{shorten(line)}” is not a line of brat's. A span is an id, a tab, the label, "
                "start and end with spaces between, a tab and the quote.",
            )
    quotes = [Quote(_ranges(mark[3]), mark[4] or None) for mark in marks]
    try:
        ruler = ruler_for(text, quotes, findings.notes, countings)
    except Misquoted as error:
        raise BadLine(numbers[error.position], str(error)) from None

    whose = {"annotator": annotator} if annotator else {}
    spans: list[Span] = []
    position: dict[str, int] = {}  # of each id's span
    named: dict[str, Any] = {}  # each id as kept metadata names it
    for mark, quote in zip(marks, quotes, strict=True):
        pieces = sorted(ruler.range(*each) for each in quote.ranges)
        named[mark[1]] = {"label": mark[2], "pieces": [list(piece) for piece in pieces]}
        # brat cuts a span at each line break, and that leaves no word out.
        if any(text[a[1] : b[0]].strip() for a, b in pairwise(pieces)):
            findings.keep("discontinuous spans", [{"line": mark[0], **named[mark[1]], **whose}])
        else:
            position[mark[1]] = len(spans)
            spans.append(Span(pieces[0][0], max(end for _, end in pieces), mark[2]))
    for other in others:
        words = other[2].split()
        target = next((word for word in words[1:] if word in position), None)
        if target and (span := _amended(spans[position[target]], target, other)):
            spans[position[target]] = span
        else:
            ids = [word.rpartition(":")[2] for word in words]
            about = {each: named[each] for each in ids if each in named}
            findings.keep(_KINDS[other[1][0]], [{"line": other[0], "spans": about, **whose}])
    return spans


def _ranges(offsets: str) -> list[Offsets]:
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def _amended(span: Span, target: str, line: re.Match[str]) -> Span | None:
    """The span with a line's attribute or note, or None if the line has no place on it."""
    kind = _KINDS[line[1][0]]
    if kind == "notes" and line[3]:
        return replace(span, comment=f"{span.comment}\n{line[3]}".strip())
    name, _, value = f"{' '.join(line[2].split())} ".partition(f" {target} ")
    if kind == "attributes" and name not in (span.attributes or ()):
        return replace(span, attributes={**(span.attributes or {}), name: value.strip() or True})
    return None


def lines_of(text: str, spans: Sequence[Span], notes: list[str]) -> list[str]:
    lines, attributes = [], 0
    for number, span in enumerate(spans, 1):
        if not _is_word(span.label or ""):
            raise InputError(
                f"brat takes no space in a label, as in {span.describe(text)}. Rename the label."
            )
        pieces = _on_each_line(text, span)
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        quote = " ".join(text[start:end] for start, end in pieces)
        lines.append(f"T{number}\t{span.label} {offsets}\t{quote}")
        for name, value in (span.attributes or {}).items():
            if value is not False and _is_word(name) and _is_word(str(value)):
                attributes += 1
                written = "" if value is True else f" {value}"
                lines.append(f"A{attributes}\t{name} T{number}{written}")
            else:
                notes.append(
                    f"Left out the attribute “{name}” of {span.describe(text)}: brat takes only "
                    "one word for a name or a value, and has no “false”."
                )
        if span.comment:
            comment = " ".join(span.comment.splitlines())
            lines.append(f"#{number}\tAnnotatorNotes T{number}\t{comment}")
            if comment != span.comment:
                notes.append(f"Wrote the comment on {span.describe(text)} on one line.")
    return lines


def _is_word(name: str) -> bool:
    return name.split() == [name]


def _on_each_line(text: str, span: Span) -> list[Offsets]:
    pieces, at = [], span.start
    for line in text[span.start : span.end].splitlines(keepends=True):
        if not line.isspace():
            pieces.append(stripped(text, at, at + len(line)))
        at += len(line)
    return pieces
