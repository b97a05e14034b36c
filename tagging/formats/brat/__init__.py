"""brat's standoff format: a text in X.txt, and what is marked in it in X.ann."""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.brat.folders import Copy, collection
from tagging.formats.brat.standoff import lines_of, spans_of
from tagging.formats.options import WriteOptions
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.offsets import AFTER_MARK, CODE_POINTS, USUAL, Counting
from tagging.formats.reading.source import Match, Source
from tagging.formats.reading.tidying import SPLITS
from tagging.formats.reports import Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.records import Record, Work

# Names that Windows keeps for devices, and that an import passes over.
_RESERVED = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d|readme|licen[cs]e|copying|notice|changelog|labels)(\.|$)", re.I
)


def recognises(source: Source) -> Match:
    if source.suffix == ".ann" or (source.suffix == ".txt" and _ann(source.path).is_file()):
        return Match.SURE
    if source.suffix == ".txt" and source.root:
        return Match.LIKELY if source.path.parent in collection(source.root).folders else Match.NO
    return Match.NO


def read(source: Source) -> Iterator[Entry | Rejection]:
    """Of the files that make up a document, one reads them all and the others give nothing."""
    if source.suffix not in (".txt", ".ann"):
        raise InputError("brat's files are X.txt and X.ann, and this is neither.")
    path = _partner(source.path, ".txt") if source.suffix == ".ann" else source.path
    if not path.is_file():
        raise InputError(f"Its text is missing: put {path.name} beside it.")
    name, copies = collection(source.root).copies(path) if source.root else ("", [])
    copies = copies or [Copy("", path)]
    marked = [copy for copy in copies if _ann(copy.path).is_file()]
    reader = _ann(marked[0].path) if marked else copies[0].path
    is_reader = source.path.parent == reader.parent and source.suffix == reader.suffix.lower()
    if source.root and not is_reader:
        return
    record = _unmarked(name or source.inner, _text(source, path))
    findings, works = Findings("brat"), []
    for copy in marked:
        ann = _file(source, _ann(copy.path))
        try:
            if copy.path != path and _text(source, copy.path) != record.text:
                raise InputError(f"Its text is not the same as that of {marked[0].annotator}.")
            spans = spans_of(record.text, ann.lines(), findings, _countings(copy), copy.annotator)
            works.append(Work(copy.annotator, spans))
        except InputError as error:
            yield ann.reject(error)
    if works and not works[0].annotator:
        yield source.entry(replace(record, spans=works[0].spans), 1, findings)
    elif works or not marked:
        yield source.entry(replace(record, annotations=works), 1, findings)


def _unmarked(name: str, text: str) -> Record:
    """A document is known by its path, and takes its split from the nearest folder named so."""
    document = PurePosixPath(name).with_suffix("")
    splits = [SPLITS[part.lower()] for part in document.parts[:-1] if part.lower() in SPLITS]
    return Record(id=str(document), text=text, split=splits[-1] if splits else "")


def _ann(path: Path) -> Path:
    return _partner(path, ".ann")


def _partner(path: Path, suffix: str) -> Path:
    small, capital = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return capital if not small.exists() and capital.exists() else small


def _file(source: Source, path: Path) -> Source:
    """Another file of the collection, named as reports name the source."""
    if source.root is None or path.parent == source.path.parent:
        return source.beside(path)
    inner = path.relative_to(source.root.path).as_posix()
    name = source.name.removesuffix(source.inner) + inner
    return Source(path, source.options, name, inner, source.root)


def _text(source: Source, path: Path) -> str:
    file = _file(source, path)
    try:
        return file.text()
    except InputError as error:
        raise InputError(f"{file.inner}: {error}") from None


def _countings(copy: Copy) -> Sequence[Counting]:
    """brat counts a byte order mark as a character of the text."""
    with copy.path.open("rb") as file:
        return (*USUAL, AFTER_MARK) if file.read(3) == codecs.BOM_UTF8 else USUAL


class _Pair(NamedTuple):
    name: str
    text: str
    ann: str


class Writer(BaseWriter[_Pair]):
    holds = frozenset({"overlaps", "attributes", "comments"})

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._names: Counter[str] = Counter()
        self._labels = dict.fromkeys(label for label in options.labels if len(label.split()) == 1)
        self._values: dict[str, dict[str, None]] = defaultdict(dict)

    def encode(self, record: Record, notes: list[str]) -> _Pair:
        if record.text.startswith("\ufeff"):
            raise InputError("The text starts with a byte order mark, which a .txt would lose.")
        lines = lines_of(record.text, record.spans or (), notes)
        for line in lines:
            name, *rest = line.split("\t")[1].split()
            if line[0] == "T":
                self._labels[name] = None
            elif line[0] == "A":
                self._values[name].update(dict.fromkeys(rest[1:]))
        ann = "".join(f"{line}\n" for line in lines)
        return _Pair(self._name(record, notes), record.text, ann)

    def _name(self, record: Record, notes: list[str]) -> str:
        """The id as a file name that is safe and unique anywhere, in a folder for its split."""
        folder = f"{SPLITS[record.split]}/" if record.split in SPLITS else ""
        wanted = (record.id or f"document-{len(self._names) + 1}").removeprefix(folder)
        stem = re.sub(r"[^\w.-]+|^\.|\.$", "_", wanted[:55])
        name = first = folder + (f"_{stem}" if _RESERVED.match(stem) else stem)
        while self._names[name.casefold()]:
            self._names[first.casefold()] += 1
            name = f"{first}-{self._names[first.casefold()]}"
        self._names[name.casefold()] = 1
        if record.id and name != folder + wanted:
            notes.append(f"Wrote it as {name}.txt: its id will not do as a file name.")
        return name

    def decode(self, piece: _Pair) -> Record:
        lines = enumerate(piece.ann.splitlines(), 1)
        spans = spans_of(piece.text, lines, Findings(), [CODE_POINTS])
        return Record(text=piece.text, spans=spans)

    def save(self, pieces: Iterable[_Pair], target: Path) -> None:
        for name, text, ann in pieces:
            (target / name).parent.mkdir(exist_ok=True)
            (target / f"{name}.txt").write_bytes(text.encode())
            (target / f"{name}.ann").write_bytes(ann.encode())
        (target / "annotation.conf").write_bytes(self._configuration().encode())

    def _configuration(self) -> str:
        """Without it, brat flags every label, attribute and overlap as an error."""
        attributes = [
            f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(values)}" if values else "")
            for name, values in self._values.items()
        ]
        overlaps = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
        sections = ["[entities]", *self._labels, "[relations]", overlaps, "[events]"]
        return "\n".join([*sections, "[attributes]", *attributes, ""])
