"""WebAnno TSV 3, as WebAnno and INCEpTION export it: one document a file, in UTF-16 offsets."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from tagging.errors import check_choice
from tagging.formats.reading.fields import (
    with_spans,
)
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.source import Match, Source
from tagging.formats.reports import Columns, Entry
from tagging.formats.webanno.table import Layer, Mark, Table
from tagging.records import Record
from tagging.spans import Span, Value

_GRAMMAR = ("Lemma", "MorphologicalFeatures", "SurfaceForm", "Stem", "Token", "Sentence")
_LABELS = ("value", "label", "posvalue", "type", "category", "tag")  # the likeliest first


def recognises(source: Source) -> Match:
    return Match.SURE if source.head.lstrip().startswith("#FORMAT=WebAnno") else Match.NO


def columns_of(source: Source) -> Columns:
    table = Table(source.lines())
    chosen = _choose(table, source)
    roles = {"tag": f"{chosen[0].name}.{chosen[1]}"} if chosen else {}
    return Columns(list(_columns(table)), roles)


def read(source: Source) -> Iterator[Entry]:
    table, findings = Table(source.lines()), Findings("webanno")
    name, annotator = _names(source)
    record = Record(id=name, text=table.text, tokens=table.tokens, sentences=table.sentences)
    chosen = _choose(table, source)
    for layer in table.layers:
        findings.keep(f"links of {layer.name}", layer.links)
        if not chosen or layer is not chosen[0]:
            marks = [[mark.start, mark.end, mark.features] for mark in layer.marks]
            findings.keep(f"annotations of {layer.name}", marks)
    if chosen:
        layer, feature = chosen
        spans = [_span(mark, feature) for mark in layer.marks]
        findings.notes += [
            f"Read {span.describe(table.text)} as unknown: it has no {feature}."
            for span in spans
            if span.unknown
        ]
        record = with_spans(replace(record, token_tags=layer.name == "POS"), spans, annotator)
    yield source.entry(record, 1, findings)


def _names(source: Source) -> tuple[str, str]:
    """The id and the annotator. A project's export has annotation/DOCUMENT/USER.tsv."""
    path = PurePosixPath(source.inner)
    kind = path.parent.parent.name
    if kind == "curation" or (kind == "annotation" and path.stem != "INITIAL_CAS"):
        return path.parent.name, path.stem if kind == "annotation" else ""
    return str(path.with_suffix("")), ""


def _columns(table: Table) -> dict[str, tuple[Layer, str]]:
    return {f"{each.name}.{name}": (each, name) for each in table.layers for name in each.plain}


def _choose(table: Table, source: Source) -> tuple[Layer, str] | None:
    """The layer to read and its feature with the labels: entities before parts of speech.

    The header decides, and not what one document happens to hold, so all of an export agrees.
    """
    columns = _columns(table)
    if picked := source.picked.get("tag"):
        check_choice("column", picked, columns)
        return columns[picked]

    def rank(column: tuple[Layer, str]) -> tuple[int, ...]:
        layer, feature = column[0].name, column[1].lower()
        likely = _LABELS.index(feature) if feature in _LABELS else len(_LABELS)
        return (
            layer == "POS",
            layer != "NamedEntity",
            likely,
            feature.endswith(("id", "identifier")),
        )

    wanted = [each for each in columns.values() if each[0].name not in _GRAMMAR]
    return min(wanted, key=rank, default=None)


def _span(mark: Mark, feature: str) -> Span:
    others: dict[str, Value] = dict(mark.features)
    label = str(others.pop(feature, "")) if feature else mark.layer
    return Span(mark.start, mark.end, label or None, unknown=not label, attributes=others or None)
