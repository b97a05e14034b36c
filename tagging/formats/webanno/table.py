"""A WebAnno TSV 3 file taken apart: its text, its tokens, and what each layer marks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tagging import limits
from tagging.errors import InputError, shorten
from tagging.formats.reading.lines import BadLine
from tagging.formats.reading.offsets import ASTRAL, UTF16, Ruler
from tagging.spans import Offsets

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(r"([0-9]+-[0-9]+)(\.[0-9]+)?\t([0-9]{1,12})-([0-9]{1,12})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"((?:\\.|[^\\|])*?)(?:\[([0-9]+)\])?(?:\||$)")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


@dataclass
class Mark:
    layer: str
    start: int
    end: int
    features: dict[str, str] = field(default_factory=dict)


@dataclass
class Layer:
    name: str
    features: list[str]  # one for each of its columns
    plain: list[str]  # those that hold a span's values, and no link to another span
    marks: list[Mark] = field(default_factory=list)
    links: list[dict[str, Any]] = field(default_factory=list)  # relations, chains and slots


class _Row(NamedTuple):
    line: int
    token: str  # its number, which its sub-tokens share
    part: str  # a sub-token's own number, such as ".1"
    start: int
    end: int
    word: str
    cells: list[str]


class Table:
    """Raises BadLine for a line that is not the format's, or that contradicts the text."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self.layers: list[Layer] = []
        self._pieces: list[str] = []
        self._length = 0  # in UTF-16
        sentences = self._parse(lines)
        self.text = "".join(self._pieces)
        ruler = Ruler(self.text, UTF16)
        sentences = [[_placed(row, ruler) for row in rows] for rows in sentences]
        words = [[(row.start, row.end) for row in rows if not row.part] for rows in sentences]
        self.tokens: list[Offsets] = [word for each in words for word in each]
        self.sentences: list[Offsets] = [(each[0][0], each[-1][1]) for each in words if each]
        rows, first = [row for each in sentences for row in each], 0
        for layer in self.layers:
            _gather(layer, rows, first)
            first += len(layer.features)

    def _parse(self, lines: Iterable[tuple[int, str]]) -> list[list[_Row]]:
        sentences: list[list[_Row]] = []
        text: list[str] = []
        for number, line in lines:
            if line.startswith("#FORMAT=") and not line.startswith("#FORMAT=WebAnno TSV 3"):
                raise BadLine(number, "Only version 3 of WebAnno TSV is read. Export it as that.")
            if line.startswith("#Text="):
                text.append(_unescaped(line.removeprefix("#Text=")))
            elif layer := _LAYER.fullmatch(line.rstrip()):
                if sentences:
                    raise BadLine(number, "A second header starts here. Give each its own file.")
                self.layers.append(_layer(layer[1], layer[2]))
            elif line.strip() and not line.startswith("#"):
                row = self._row(number, line)
                if text:
                    self._add("\n".join(text).rstrip(" \t"), row)
                    sentences.append([])
                    text = []
                elif not sentences:
                    raise BadLine(number, "This token has no #Text= line before it.")
                sentences[-1].append(row)
        if text:
            raise InputError("The last sentence has no tokens: the file is cut short.")
        return sentences

    def _row(self, number: int, line: str) -> _Row:
        width = sum(len(layer.features) for layer in self.layers)
        row = _ROW.fullmatch(line)
        cells = row[6].split("\t") if row else []
        if not row or len(cells) < width or "".join(cells[width:]).strip():
            raise BadLine(
                number,
                f"“{shorten(line)}” is not a token's number, offsets and text followed by the "
                f"header's {width} columns, with tabs between.",
            )
        cells = [cell.rstrip(" ") for cell in cells]
        return _Row(number, row[1], row[2] or "", int(row[3]), int(row[4]), row[5], cells)

    def _add(self, sentence: str, first: _Row) -> None:
        """What lay between sentences is not in the file. Only its length is."""
        gap = first.start - self._length
        if gap < 0:
            raise BadLine(
                first.line,
                f"This sentence starts at {first.start}, but the text before it runs to "
                f"{self._length}. Offsets count from the start of the document.",
            )
        if first.start > 2 * limits.TEXT_LENGTH:
            raise BadLine(first.line, f"The text passes the limit of {limits.TEXT_LENGTH:,}.")
        self._pieces += ["\n".rjust(gap) if gap else "", sentence]
        self._length = first.start + len(sentence) + len(ASTRAL.findall(sentence))


def _layer(kind: str, declaration: str) -> Layer:
    path, *features = declaration.split("|")
    features = [feature for feature in features if feature] or [""]
    # A slot takes two columns: its roles, and then its targets.
    slots = {at + n for at, name in enumerate(features) if name[:5] == "ROLE_" for n in (0, 1)}
    plain = [name for at, name in enumerate(features) if kind == "SP" and at not in slots]
    return Layer(path.rpartition(".")[2], features, plain)


def _placed(row: _Row, ruler: Ruler) -> _Row:
    try:
        start, end = ruler.range(row.start, row.end)
    except InputError as error:
        raise BadLine(row.line, str(error)) from None
    if (found := ruler.text[start:end]) != row.word and found != _unescaped(row.word):
        raise BadLine(
            row.line,
            f"The token from {row.start} to {row.end} is “{shorten(row.word)}”, but the #Text= "
            f"line has “{shorten(found)}” there.",
        )
    return row._replace(start=start, end=end)


def _gather(layer: Layer, rows: list[_Row], first: int) -> None:
    """Rows that share a number in brackets are one annotation."""
    marks: dict[object, Mark] = {}
    reach: dict[object, dict[str, list[_Row]]] = {}  # each mark's rows, by their token
    for row in rows:
        links = {}
        for feature, cell in zip(layer.features, row.cells[first:], strict=False):
            if cell in ("_", ""):
                continue
            if feature not in layer.plain:
                links[feature] = cell
                continue
            for at, (value, number) in enumerate(_STACKED.findall(cell)):
                if value and value != "_":
                    key = number or (row.line, at)
                    mark = marks.setdefault(key, Mark(layer.name, row.start, row.end))
                    reach.setdefault(key, {}).setdefault(row.token, []).append(row)
                    if value != "*" and feature:
                        mark.features[feature] = _unescaped(value)
        if links:
            layer.links.append({"token": row.token + row.part, "at": [row.start, row.end], **links})
    for key, mark in marks.items():
        # Where both a token and its sub-token are marked, the sub-token is the exact one.
        exact: list[_Row] = []
        for own in reach[key].values():
            exact += [row for row in own if row.part] or own
        mark.start, mark.end = min(row.start for row in exact), max(row.end for row in exact)
    layer.marks = list(marks.values())


def _unescaped(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    if "\\" not in text:
        return text
    # Version 3.1 escapes as Java does, and so writes an emoji as two halves.
    return _ESCAPE.sub(plain, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
