"""CoNLL-U. Each sentence's lines are kept as they came, and an export changes only their tags."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.conll import marks
from tagging.formats.conll.documents import comment, documents, newdoc_in
from tagging.formats.conll.layout import blocks, layout_of
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.source import BadLine, Match, Source
from tagging.formats.reading.tags import TagStyle, style_of
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import MASK, Rows, check_labels, located, rows_of
from tagging.records import Record
from tagging.schemes import OUTSIDE, SCHEMES
from tagging.spans import shorten

COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
ID, FORM, UPOS, MISC = 0, 1, 3, 9
_ID = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")
_ENTITY = re.compile(r"(?:NE|NER|ner|name)=(.*)")  # in MISC, as spaCy and Stanza have it


class Sentence:
    """A sentence's lines. Those of multiword tokens and empty nodes are rows, but not words."""

    def __init__(self, lines: list[str], number: int = 1) -> None:
        self.comments: list[str] = []
        self.rows: list[list[str]] = []
        self.words: list[list[str]] = []
        self.lines: list[int] = []  # of the words
        for at, line in enumerate(lines, number):
            if line.startswith("#"):
                self.comments.append(line)
                continue
            row = line.rstrip(" \t").split("\t") if "\t" in line else line.split()
            if len(row) != len(COLUMNS) or not _ID.fullmatch(row[ID]) or not row[FORM].strip():
                raise BadLine(
                    at,
                    "Expected ten columns with tabs between them, starting with a number and a "
                    f"word, but found “{shorten(line)}”.",
                )
            self.rows.append(row)
            if row[ID].isdigit():
                self.words.append(row)
                self.lines.append(at)

    def forms(self) -> list[str]:
        return [row[FORM].strip() for row in self.words]

    def tags(self, column: int) -> list[str]:
        if column != MISC:
            return [row[column].strip() or MASK for row in self.words]
        found = (filter(None, map(_ENTITY.fullmatch, row[MISC].split("|"))) for row in self.words)
        return [next((match[1] for match in matches), OUTSIDE) for matches in found]

    def set_tags(self, column: int, tags: list[str]) -> None:
        for row, tag in zip(self.words, tags, strict=True):
            if column == MISC:
                rest = [x for x in row[MISC].split("|") if x != "_" and not _ENTITY.fullmatch(x)]
                tag = "|".join([f"NE={tag}", *rest])
            row[column] = tag

    def spelled(self) -> tuple[str, int]:
        """A text that holds every word, and how many multiword tokens had to be spelled out."""
        pieces, spelled_out, last, at = [], 0, 0, 0
        for row in self.rows:
            first, dash, end = row[ID].partition("-")
            if dash:
                last = int(end)
                inside = self.words[at : at + max(last - int(first) + 1, 0)]
                parts = [word[FORM].strip() for word in inside]
                whole = "".join(parts) == row[FORM]
                spelled_out += not whole
                piece = row[FORM] if whole else " ".join(parts)
            elif first.isdigit():
                at += 1
                if int(first) <= last:
                    continue
                piece = row[FORM].strip()
            else:
                continue
            pieces.append(piece if "SpaceAfter=No" in row[MISC] else piece + " ")
        return "".join(pieces).strip(), spelled_out

    def written(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows)]) + "\n\n"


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
        draft.keep("comments", len(sentence.comments))
        draft.keep("words with other columns", len(sentence.words))
        draft.keep("multiword tokens", sum("-" in row[ID] for row in sentence.rows))
        draft.keep("empty nodes", sum("." in row[ID] for row in sentence.rows))
        if words := sentence.forms():
            text = raw = comment("text", sentence.comments)
            if not raw or not located(words, raw, 0):
                text, count = sentence.spelled()
                if count or raw:
                    why = "a multiword token is not" if count else "its text comment is not"
                    draft.notes.append(
                        f"Line {number}: made the sentence's text from its words, since {why} "
                        "spelled as they are."
                    )
            draft.add(words, sentence.tags(column), sentence.lines, text)

    return documents(source, blocks(source.lines()), style, add)


def _sample(source: Source) -> Sentence:
    lines = source.head.split("\n")
    return Sentence([line for line in lines if re.fullmatch(r"[0-9]{1,9}(\t\S[^\t]*){9}", line)])


def _tag_column(source: Source) -> int:
    """The one picked, or else the first that the file fills of UPOS, XPOS and entities in MISC."""
    if picked := str(source.options.columns.get("tag") or "").upper():
        for column, name in enumerate(COLUMNS):
            if picked in (name, str(column + 1)) and column > FORM:
                return column
        raise InputError(f"The tag column must be one of {', '.join(COLUMNS[FORM + 1 :])}.")
    words = _sample(source).words
    for column in (UPOS, UPOS + 1):
        if any(row[column] != MASK for row in words):
            return column
    return MISC if any(_ENTITY.match(x) for row in words for x in row[MISC].split("|")) else UPOS


class Writer(BaseWriter[marks.Piece]):
    """Token tags go in the column that they came from, or UPOS; entities go in MISC, as NE=."""

    carries = frozenset(("conllu",))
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
    blocks = stored.get("sentences") if isinstance(stored, dict) else None
    found: dict[tuple[str, ...], deque[Sentence]] = defaultdict(deque)
    lines: list[str] = []
    for block in blocks if isinstance(blocks, list) else ():
        lines += str(block).split("\n")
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
    following = rows.tokens[first + 1 : after + 1]
    lines, text = [], []
    for at, (token, following_token) in enumerate(zip_longest(rows.tokens[first:after], following)):
        word = rows.words[first + at]
        touches = following_token is not None and following_token[0] == token[1]
        misc = "SpaceAfter=No" if touches else "_"
        lines.append("\t".join([str(at + 1), word, *"_" * 7, misc]))
        text.append(word if touches else word + " ")
    return Sentence([f"# text = {''.join(text).rstrip()}", *lines])
