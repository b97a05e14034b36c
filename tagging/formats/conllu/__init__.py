"""CoNLL-U. Each sentence's lines are kept as they came, and an export changes only their tags."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from tagging.alignment import located
from tagging.errors import InputError, shorten
from tagging.formats.conll import marks
from tagging.formats.conll.documents import comment, documents_of, newdoc_in
from tagging.formats.conll.layout import layout_of
from tagging.formats.conllu.sentence import (
    COLUMNS,
    FORM,
    ID,
    MISC,
    UPOS,
    XPOS,
    Sentence,
    entity_tag,
)
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.lines import blocks
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tags import MASK, TagStyle, style_of
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import Rows, check_labels, rows_of
from tagging.records import Record
from tagging.schemes import SCHEMES


def recognises(source: Source) -> Match:
    if source.suffix == ".conllu":
        return Match.SURE
    if source.samples or "\t" not in source.head:
        return Match.NO
    layout = layout_of(source)
    fits = layout.numbered and layout.width == len(COLUMNS) and layout.regular > 0.9
    return Match.SURE if fits and not layout.entity_columns else Match.NO


def columns_of(source: Source) -> Columns:
    return Columns(COLUMNS, {"tag": COLUMNS[_tag_column(source)]})


def read(source: Source) -> Iterator[Entry | Rejection]:
    column = _tag_column(source)
    style = style_of([_sample(source).tags(MISC)]) if column == MISC else TagStyle(None)

    def add(draft: Draft, number: int, lines: list[str]) -> None:
        sentence = Sentence(lines, number)
        stored = draft.meta.setdefault("conllu", {"tags": COLUMNS[column], "sentences": []})
        stored["sentences"].append("\n".join(lines))
        draft.findings.count("comments", len(sentence.comments))
        draft.findings.count("words with other columns", len(sentence.words))
        draft.findings.count("multiword tokens", sum("-" in row[ID] for row in sentence.rows))
        draft.findings.count("empty nodes", sum("." in row[ID] for row in sentence.rows))
        if words := sentence.forms():
            text = _text_of(sentence, number, draft.findings.notes)
            draft.add(words, sentence.tags(column), sentence.lines, text)

    return documents_of(source, blocks(source.lines()), style, add)


def _text_of(sentence: Sentence, number: int, notes: list[str]) -> str:
    """Its text comment, if that holds its words and nothing else."""
    raw = comment("text", sentence.comments)
    if raw and located(sentence.forms(), raw, 0):
        return raw
    text, spelled_out = sentence.spelled()
    if spelled_out or raw:
        culprit = "a multiword token" if spelled_out else "its text comment"
        notes.append(
            f"Line {number}: made the sentence's text from its words, since {culprit} is not "
            "spelled as they are."
        )
    return text


def _sample(source: Source) -> Sentence:
    lines = source.head.split("\n")
    return Sentence([line for line in lines if re.fullmatch(r"[0-9]{1,9}(\t\S[^\t]*){9}", line)])


def _tag_column(source: Source) -> int:
    """The one picked, or else the first that the file fills of UPOS, XPOS and entities in MISC."""
    if picked := source.picked.get("tag", "").upper():
        for column, name in enumerate(COLUMNS):
            if picked in (name, str(column + 1)) and column > FORM:
                return column
        raise InputError(f"The tag column must be one of {', '.join(COLUMNS[FORM + 1 :])}.")
    words = _sample(source).words
    for column in (UPOS, XPOS):
        if any(row[column] != MASK for row in words):
            return column
    return MISC if any(map(entity_tag, words)) else UPOS


class Writer(BaseWriter[marks.Piece]):
    """Token tags go in the column that they came from, or UPOS; entities go in MISC, as NE=."""

    carries = frozenset({"conllu"})
    masks = True

    def encode(self, record: Record, notes: list[str]) -> marks.Piece:
        check_labels(record, reserved="" if record.token_tags else "|")
        originals = _originals(record)
        count = sum(map(len, originals.values()))
        scheme = SCHEMES[self.options.scheme]
        rows = rows_of(replace(record, forms=None) if count else record, scheme)
        rows = rows._replace(words=_safe_words(rows, notes))
        sentences = []
        for first, after in rows.sentences:
            same = originals.get(tuple(rows.words[first:after]))
            sentences.append(same.popleft() if same else _fresh(rows, first, after))
            sentences[-1].set_tags(_column(record), rows.tags[first:after])
        if left := sum(map(len, originals.values())):
            notes.append(
                f"The other columns of {left} of {count} sentences are not written: their words "
                "have changed or were left out."
            )
        has_mark = newdoc_in(sentences[0].comments) is not None
        mark = f"# newdoc id = {' '.join(record.id.split())}\n" if record.id else "# newdoc\n"
        return marks.Piece(
            "".join(sentence.written() for sentence in sentences),
            rows,
            mark="" if has_mark else mark,
            needs_mark=has_mark or bool(record.id) or len(sentences) > 1,
        )

    def decode(self, piece: marks.Piece) -> Record:
        sentences = [Sentence(block.split("\n")) for block in piece.text.split("\n\n")[:-1]]
        column = _column(piece.rows.record)
        words = [word for sentence in sentences for word in sentence.forms()]
        return piece.rows.read_back(words, [sentence.tags(column) for sentence in sentences])

    def save(self, pieces: Iterable[marks.Piece], target: Path) -> None:
        marks.save(pieces, target, "# newdoc\n")


def _column(record: Record) -> int:
    if not record.token_tags:
        return MISC
    stored = record.meta.get("conllu")
    name = stored.get("tags") if isinstance(stored, dict) else None
    return COLUMNS.index(name) if name in COLUMNS[FORM + 1 : MISC] else UPOS


def _originals(record: Record) -> dict[tuple[str, ...], deque[Sentence]]:
    """The sentences as they were imported, by their words."""
    stored = record.meta.get("conllu")
    texts = stored.get("sentences") if isinstance(stored, dict) else None
    found: dict[tuple[str, ...], deque[Sentence]] = defaultdict(deque)
    lines: list[str] = []
    for text in texts if isinstance(texts, list) else ():
        lines += str(text).split("\n")
        if (sentence := Sentence(lines)).words:  # comments that stood alone join what follows
            found[tuple(sentence.forms())].append(sentence)
            lines = []
    return found


def _safe_words(rows: Rows, notes: list[str]) -> list[str]:
    """A word may hold single spaces, but no other whitespace."""
    words = [" ".join(word.split()) or "_" for word in rows.words]
    for old, new in zip(rows.words, words, strict=True):
        if old != new:
            notes.append(f"Wrote the token “{shorten(old)}” as “{shorten(new)}”.")
    return words


def _fresh(rows: Rows, first: int, after: int) -> Sentence:
    """A sentence that has only its words, and where no space follows them."""
    lines, text = [], []
    for number, at in enumerate(range(first, after), 1):
        touches = at + 1 < len(rows.tokens) and rows.tokens[at][1] == rows.tokens[at + 1][0]
        row = ["_"] * len(COLUMNS)
        row[ID], row[FORM] = str(number), rows.words[at]
        if touches:
            row[MISC] = "SpaceAfter=No"
        lines.append("\t".join(row))
        text.append(row[FORM] if touches else row[FORM] + " ")
    return Sentence([f"# text = {''.join(text).rstrip()}", *lines])
