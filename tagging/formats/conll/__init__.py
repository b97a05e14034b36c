"""CoNLL: a token on each line with its tag, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.conll import marks
from tagging.formats.conll.documents import comment, documents
from tagging.formats.conll.layout import DOCSTART, Sentence, layout_of
from tagging.formats.options import ReadOptions
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.source import BadLine, Match, Source
from tagging.formats.reports import Columns, Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import check_labels, rows_of
from tagging.records import Record
from tagging.schemes import SCHEMES
from tagging.spans import Offsets, shorten

SUFFIXES = (".conll", ".conll03", ".conll2003", ".bio", ".iob", ".iob1", ".iob2", ".bioes", ".bmes")
_OTHERS = (".json", ".jsonl", ".ndjson", ".xlsx", ".ann", ".conllu", ".spacy", ".zip")
_MARK = f"{DOCSTART}\tO\n\n"
_UNSAFE = re.compile(rf"[\s\ufeff]|{DOCSTART}")


def recognises(source: Source) -> Match:
    if source.suffix in _OTHERS or source.head.startswith("#FORMAT=") or source.samples:
        return Match.NO
    layout = layout_of(source)
    if layout.numbered and layout.width == 10 and not layout.entity_columns:
        return Match.FALLBACK if source.suffix in SUFFIXES else Match.NO  # CoNLL-U
    if source.suffix in SUFFIXES or (layout.regular >= 0.6 and layout.tagged()):
        return Match.SURE if source.suffix in (".tsv", ".csv") else Match.LIKELY
    return Match.NO


def columns_of(source: Source) -> Columns:
    layout = layout_of(source)
    roles = {"token": str(layout.token + 1)}
    try:
        if layout.tag is not None:
            roles["tag"] = str(layout.tag + 1)
    except InputError:
        pass  # the user has to pick it
    return Columns([str(column + 1) for column in range(layout.width)], roles)


def read(source: Source) -> Iterator[Entry | Rejection]:
    layout = layout_of(source)
    token, tag = layout.token, layout.tag
    others = [at for at in range(layout.numbered, layout.width) if at not in (token, tag)]

    def add(draft: Draft, number: int, lines: list[str]) -> None:
        sentence = layout.sentence(number, lines)
        if sentence.columns:
            tags = () if tag is None else sentence.columns[tag]
            raw = comment("text", sentence.comments)
            draft.add(sentence.columns[token], tags, sentence.lines, raw)
        if others or sentence.comments:
            _keep_the_rest(draft, sentence, others)

    style = None if tag is None else layout.style(tag)
    return documents(source, layout.blocks(source.lines()), style, add)


def _keep_the_rest(draft: Draft, sentence: Sentence, others: list[int]) -> None:
    """For each sentence, its comments and the cells of each other column, joined by tabs."""
    rest = {str(at + 1): "\t".join(sentence.columns[at]) for at in others if sentence.columns}
    draft.keep("cells of other columns", len(rest) * len(sentence.lines))
    if sentence.comments:
        rest["comments"] = "\n".join(sentence.comments)
        draft.keep("comments", len(sentence.comments))
    draft.meta.setdefault("conll", []).append(rest)


class Pair(NamedTuple):
    """A sentence's gold and predicted spans, with the tags of each as the file has them."""

    gold: Record
    predicted: Record
    gold_tags: list[str]
    predicted_tags: list[str]


def read_tagged_pairs(path: Path, encoding: str = "utf-8-sig") -> Iterator[Pair]:
    """Each sentence of a file for conlleval, whose last two columns are gold and predicted."""
    source = Source(path, ReadOptions(encoding=encoding))
    source.check_byte_order_mark()
    layout = layout_of(source)
    in_columns = source.suffix not in _OTHERS and not source.samples and layout.regular >= 0.6
    if not in_columns or layout.width < layout.token + 3:
        raise InputError(
            f"{source.name} needs a token, a gold tag and a predicted tag on each line. If the "
            "predictions are in another file, name both."
        )
    styles = [layout.style(column) for column in (-2, -1)]
    if (styles[0].scheme is None) != (styles[1].scheme is None):
        raise InputError(
            f"Only one of the last two columns of {source.name} holds entity tags, so they are "
            "not gold and predicted. If the predictions are in another file, name both."
        )
    try:
        for number, lines in layout.blocks(source.lines()):
            sentence = layout.sentence(number, lines)
            if sentence.columns:
                tags = [list(column) for column in sentence.columns[-2:]]
                drafts = [Draft(number, style) for style in styles]
                for draft, column in zip(drafts, tags, strict=True):
                    draft.add(sentence.columns[layout.token], column, sentence.lines)
                yield Pair(drafts[0].record(), drafts[1].record(), tags[0], tags[1])
    except BadLine as error:
        raise InputError(f"{source.name}, line {error.line}: {error}") from None


def read_pairs(path: Path, encoding: str = "utf-8-sig") -> Iterator[tuple[Record, Record]]:
    """Each sentence's gold and predicted record."""
    return ((pair.gold, pair.predicted) for pair in read_tagged_pairs(path, encoding))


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
