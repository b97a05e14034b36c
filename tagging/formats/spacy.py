"""spaCy's DocBin. A document keeps its exact text, and an unknown is a missing tag."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tagging import extras, limits
from tagging.errors import InputError
from tagging.formats.options import WriteOptions
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tags import MASK, UPOS_TAGS
from tagging.formats.reports import Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import Rows, rows_of
from tagging.records import Record
from tagging.schemes import OUTSIDE, SCHEMES
from tagging.spans import Span

_OTHER_ATTRIBUTES = {"TAG": "tag_", "POS": "pos_", "LEMMA": "lemma_", "DEP": "dep_"}
# Without NORM, which is for the language that loads the file to say.
_WRITTEN = ("ORTH", "TAG", "POS", "ENT_IOB", "ENT_TYPE", "SENT_START")
_FIELDS = ("id", "group", "time", "split")  # of a record, kept in a document's user_data


def recognises(source: Source) -> Match:
    return Match.SURE if source.suffix == ".spacy" else Match.NO


def read(source: Source) -> Iterator[Entry | Rejection]:
    """A DocBin has no lines, so a document's number stands for one."""
    spacy = extras.spacy()
    try:
        _check_size(source.path)
        docs = spacy.tokens.DocBin(store_user_data=True).from_disk(source.path)
        for number, doc in enumerate(docs.get_docs(spacy.vocab.Vocab()), 1):
            try:
                yield _entry(doc, number, source)
            except InputError as error:
                yield source.reject(error, number)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError("The file is damaged, or is not a spaCy DocBin.") from None


def _check_size(path: Path) -> None:
    """spaCy unpacks the whole file into memory."""
    unpacker, size = zlib.decompressobj(), 0
    with path.open("rb") as file:
        while block := file.read(1 << 14):
            size += len(unpacker.decompress(block))
            if size > limits.UNZIPPED_BYTES:
                raise InputError(
                    f"The file unpacks to more than the limit of {limits.UNZIPPED_BYTES:,} bytes."
                )


def _entry(doc: Any, number: int, source: Source) -> Entry:
    has_entities = doc.has_annotation("ENT_IOB")
    has_tags = doc.has_annotation("POS") or doc.has_annotation("TAG")
    groups = {
        name: [(span.start_char, span.end_char, span.label_) for span in group]
        for name, group in doc.spans.items()
    }
    record = _record(doc, token_tags=has_tags and not has_entities and "sc" not in groups)
    if "sc" in groups and not doc.ents:  # where spaCy's span categorizer keeps its spans
        record = replace(record, spans=[Span(*each) for each in groups.pop("sc")])
    elif not has_entities:
        record = replace(record, spans=[span for span in record.spans or () if span.label] or None)
    fields = {key: doc.user_data[key] for key in _FIELDS if isinstance(doc.user_data.get(key), str)}
    rest = {
        "token attributes": _other_attributes(doc),
        "span groups": groups,
        "cats": doc.cats,
        "user data": {str(k): repr(value) for k, value in doc.user_data.items() if k not in fields},
    }
    rest = {what: found for what, found in rest.items() if found}
    findings = Findings()
    for what, found in rest.items():
        findings.count(what, len(found))
    record = replace(record, meta={"spacy": rest} if rest else {}, **fields)
    return source.entry(record, number, findings)


def _other_attributes(doc: Any) -> dict[str, list[Any]]:
    others = {
        name: [getattr(token, attribute) for token in _words(doc)]
        for name, attribute in _OTHER_ATTRIBUTES.items()
        if doc.has_annotation(name)
    }
    if doc.has_annotation("DEP"):
        others["HEAD"] = [token.head.idx for token in _words(doc)]
    return others


def _words(tokens: Iterable[Any]) -> list[Any]:
    """spaCy makes tokens of whitespace too."""
    return [token for token in tokens if not token.text.isspace()]


def _record(doc: Any, token_tags: bool) -> Record:
    words = _words(doc)
    tokens = [(token.idx, token.idx + len(token)) for token in words]
    if token_tags:
        tags = [token.tag_ or token.pos_ for token in words]
        spans = [
            Span(*at, tag or None, unknown=not tag) for at, tag in zip(tokens, tags, strict=True)
        ]
    else:
        spans = [Span(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents]
        missing = (at for at, token in zip(tokens, words, strict=True) if not token.ent_iob)
        spans += [Span(*at, None, unknown=True) for at in missing]
    sentences = None
    with suppress(ValueError):  # the document has no sentence boundaries
        worded = filter(None, map(_words, doc.sents))
        sentences = [(each[0].idx, each[-1].idx + len(each[-1])) for each in worded]
    return Record(
        text=doc.text,
        tokens=tokens,
        sentences=sentences,
        token_tags=token_tags,
        spans=sorted(spans),
    )


class Writer(BaseWriter[tuple[Any, bool]]):
    """spaCy builds a DocBin in memory, so this is the one writer that does not stream."""

    holds = frozenset({"groups", "times"})
    masks = True

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self.spacy = extras.spacy()
        self.vocab = self.spacy.vocab.Vocab()

    def encode(self, record: Record, notes: list[str]) -> tuple[Any, bool]:
        tokens = _tokens(rows_of(record, SCHEMES["bio"]))
        words, spaces, tags, starts = map(list, zip(*tokens, strict=True))
        if record.token_tags:
            tags = ["" if tag == MASK else tag for tag in tags]
            marks = {"tags": tags, "pos": [tag if tag in UPOS_TAGS else "" for tag in tags]}
        else:
            marks = {"ents": [None if tag == MASK else tag for tag in tags]}
        starts = [True, *starts[1:]]
        doc = self.spacy.tokens.Doc(self.vocab, words, spaces, sent_starts=starts, **marks)
        doc.user_data.update({key: value for key in _FIELDS if (value := getattr(record, key))})
        return doc, record.token_tags

    def decode(self, piece: tuple[Any, bool]) -> Record:
        return _record(*piece)

    def save(self, pieces: Iterable[tuple[Any, bool]], target: Path) -> None:
        docs = (doc for doc, _ in pieces)
        self.spacy.tokens.DocBin(_WRITTEN, store_user_data=True, docs=docs).to_disk(target)


def _tokens(rows: Rows) -> Iterator[tuple[str, bool, str, bool]]:
    """Each token's text, whether a space follows, its tag, and whether it starts a sentence.

    Whatever else stands between two tokens is a token too, so that the text stays as it is.
    """
    text, outside = rows.record.text, MASK if rows.record.token_tags else OUTSIDE
    firsts = {first for first, _ in rows.sentences[1:]}
    reach = 0
    for at, ((start, end), tag) in enumerate(zip(rows.tokens, rows.tags, strict=True)):
        if reach < start:
            masked = tag == MASK and rows.tags[at - 1] == MASK
            inside = not rows.record.token_tags and (masked or tag.startswith("I-"))
            yield text[reach:start], False, tag if inside else outside, False
        following = rows.tokens[at + 1][0] if at + 1 < len(rows.tokens) else len(text)
        space = end < following and text[end] == " "
        yield text[start:end], space, tag, at in firsts
        reach = end + space
    if reach < len(text):
        yield text[reach:], False, outside, False
