"""CoNLL: a token on each line with its tag, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.conll import marks
from tagging.formats.conll.documents import comment, documents_of
from tagging.formats.conll.layout import DOCSTART, Sentence, is_another_format, layout_of
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import check_labels, rows_of
from tagging.records import Record
from tagging.schemes import SCHEMES
from tagging.spans import Offsets

SUFFIXES = (".conll", ".conll03", ".conll2003", ".bio", ".iob", ".iob1", ".iob2", ".bioes", ".bmes")
_MARK = f"{DOCSTART}\tO\n\n"
_UNSAFE = re.compile(rf"[\s\ufeff]|{DOCSTART}")


def recognises(source: Source) -> Match:
    if is_another_format(source):
        return Match.NO
    layout = layout_of(source)
    if layout.numbered and layout.width == 10 and not layout.entity_columns:
        return Match.FALLBACK if source.suffix in SUFFIXES else Match.NO  # CoNLL-U
    if source.suffix in SUFFIXES or (layout.in_columns and layout.tagged()):
        return Match.SURE if source.suffix in (".tsv", ".csv") else Match.LIKELY
    return Match.NO


def columns_of(source: Source) -> Columns:
    layout = layout_of(source)
    roles = {"token": str(layout.token + 1)}
    with suppress(InputError):  # the user has to pick it
        if layout.tag is not None:
            roles["tag"] = str(layout.tag + 1)
    return Columns([str(column + 1) for column in range(layout.width)], roles)


def read(source: Source) -> Iterator[Entry | Rejection]:
    layout = layout_of(source)
    token, tag = layout.token, layout.tag
    others = [at for at in layout.columns if at not in (token, tag)]
    notes = [f"Passed over “{shorten(title)}”, above the heading." for title in layout.titles]

    def add(draft: Draft, number: int, lines: list[str]) -> None:
        sentence = layout.sentence(number, lines)
        while notes:
            draft.findings.notes.append(notes.pop(0))
        if sentence.columns:
            tags = () if tag is None else sentence.columns[tag]
            raw = comment("text", sentence.comments)
            draft.add(sentence.columns[token], tags, sentence.lines, raw)
        if others or sentence.comments:
            _keep_the_rest(draft, sentence, others)

    style = None if tag is None else layout.style(tag)
    return documents_of(source, layout.blocks(source.lines()), style, add)


def _keep_the_rest(draft: Draft, sentence: Sentence, others: list[int]) -> None:
    """For each sentence, its comments and the cells of each other column, joined by tabs."""
    rest = {str(at + 1): "\t".join(sentence.columns[at]) for at in others if sentence.columns}
    draft.findings.count("cells of other columns", len(rest) * len(sentence.lines))
    if sentence.comments:
        rest["comments"] = "\n".join(sentence.comments)
        draft.findings.count("comments", len(sentence.comments))
    draft.meta.setdefault("conll", []).append(rest)


class Writer(BaseWriter[marks.Piece]):
    def encode(self, record: Record, notes: list[str]) -> marks.Piece:
        scheme = SCHEMES[self.options.scheme]
        rows = rows_of(record, scheme)
        if "" in rows.words or _UNSAFE.search("".join(rows.words)):
            cut = replace(record, tokens=list(rows.tokens), forms=rows.words)
            rows = rows_of(_with_safe_words(cut, notes), scheme)
        check_labels(record)
        lines = [f"{word}\t{tag}\n" for word, tag in zip(rows.words, rows.tags, strict=True)]
        for _, after in rows.sentences:
            lines[after - 1] += "\n"
        return marks.Piece("".join(lines), rows, _MARK, needs_mark=len(rows.sentences) > 1)

    def decode(self, piece: marks.Piece) -> Record:
        words, tags = [], []
        for sentence in piece.text.split("\n\n")[:-1]:
            cells = sentence.replace("\n", "\t").split("\t")
            words += cells[::2]
            tags.append(cells[1::2])
        return piece.rows.read_back(words, tags)

    def save(self, pieces: Iterable[marks.Piece], target: Path) -> None:
        marks.save(pieces, target, _MARK)


def _with_safe_words(record: Record, notes: list[str]) -> Record:
    """The record with no token that a reader would take for two columns, or for a mark."""
    tokens: list[Offsets] = []
    words = []
    for (start, end), word in zip(record.tokens or (), record.words(), strict=True):
        parts = [((start, end), word)]
        if not word or _UNSAFE.search(word):
            pattern = r"(?s).+" if record.token_tags else r"\S+"
            found = re.compile(pattern).finditer(record.text, start, end)
            parts = [(part.span(), _safe(part[0])) for part in found]
            if (new := [part for _, part in parts]) != [word]:
                written = " and ".join(f"“{shorten(part)}”" for part in new) or "nothing"
                notes.append(f"Wrote the token “{shorten(word)}” ({start}–{end}) as {written}.")
        tokens += [offsets for offsets, _ in parts]
        words += [part for _, part in parts]
    return replace(record, tokens=tokens, forms=words)


def _safe(word: str) -> str:
    word = re.sub(r"\s+|^\ufeff", "_", word)
    return f"\\{word}" if word.startswith(DOCSTART) else word
