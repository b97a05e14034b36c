"""Gathering the sentences of a CoNLL or CoNLL-U file into documents."""

import re
from collections.abc import Callable, Iterator, Sequence

from tagging import limits
from tagging.formats.conll.layout import DOCSTART
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.lines import CHUNK, BadLine, Block
from tagging.formats.reading.source import Source
from tagging.formats.reading.tags import TagStyle
from tagging.formats.reports import Entry, Rejection

_NEWDOC = re.compile(r"#\s*newdoc(?:[ _]id\s*=(.*))?\s*")
_ANY_MARK = re.compile(rf"\n(?:{DOCSTART}|#\s*newdoc(?:[ _]id\s*=| *\n))")
# A marked document that grows past these goes on in a new one, so that it stays within the limits.
_LONGEST = limits.TEXT_LENGTH // 2
_MOST_TOKENS = limits.SPANS // 2
_CONTINUED = "Began a new document here: the one before had grown too long."


def documents_of(
    source: Source,
    sentences: Iterator[Block],
    style: TagStyle | None,
    add: Callable[[Draft, int, list[str]], None],
) -> Iterator[Entry | Rejection]:
    """`add` takes each sentence's lines. Where no document is marked, each sentence is one."""
    marked = _has_marks(source)
    draft = Draft(0, style)
    for number, lines in _cut_at_marks(sentences) if marked else sentences:
        newdoc = newdoc_in(lines) if marked and lines and lines[0][0] == "#" else None
        name = (newdoc[1] or "").strip() if newdoc else ""
        if name and name == draft.id:
            newdoc = None  # some treebanks repeat the mark before each of a document's sentences
        full = draft.length > _LONGEST or len(draft.tokens) > _MOST_TOKENS
        if (newdoc or full or not lines) and draft.begun:
            yield draft.finish(source)
            draft = Draft(0, style)
            if lines and not newdoc:
                draft.findings.notes.append(_CONTINUED)
        if newdoc:
            draft.id = name or None
        if lines and not draft.fault:
            if not draft.texts:
                draft.line = number
            try:
                add(draft, number, lines)
            except BadLine as fault:
                draft.fault = fault
        if not marked and draft.begun:
            yield draft.finish(source)
            draft = Draft(0, style)
    if draft.begun:
        yield draft.finish(source)


def comment(key: str, comments: Sequence[str]) -> str | None:
    """The value in a comment such as `# text = Go on`."""
    for line in comments:
        name, found, value = line[1:].partition("=")
        if found and name.strip() == key:
            return value.strip()
    return None


def newdoc_in(lines: list[str]) -> re.Match[str] | None:
    return next(filter(None, map(_NEWDOC.fullmatch, lines)), None)


def _has_marks(source: Source) -> bool:
    with source.open() as file:
        tail = "\n"
        while block := file.read(CHUNK):
            if _ANY_MARK.search(tail + block):
                return True
            tail = block[-50:]
    return False


def _cut_at_marks(sentences: Iterator[Block]) -> Iterator[Block]:
    """The same blocks, with an empty one in the place of each -DOCSTART- line."""
    for number, lines in sentences:
        first = 0
        if DOCSTART in "".join(lines):
            for at, line in enumerate(lines):
                if line.startswith(DOCSTART):
                    if first < at:
                        yield number + first, lines[first:at]
                    yield number + at, []
                    first = at + 1
        if first < len(lines):
            yield number + first, lines[first:]
