"""The examples behind a figure of quality.

They are found by reading the tasks again, a bounded stretch of them for each page. A page may
therefore be short, or empty, and still have a next one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from annotation.domain import records
from annotation.domain.quality import agreement
from annotation.domain.records import Part
from annotation.domain.setup import label_uses
from annotation.domain.walking import in_chunks
from annotation.models import Annotation, Layer, Task
from tagging.records import Record
from tagging.spans import Range, Span, overlaps

PAGE = 25  # examples
SIFTED = 10_000  # tasks that the database sifts for one page
READ = 300  # tasks that are read for one page, at most
AT_ONCE = 50
EFFORT = 4_000_000  # after which a page reads no more: characters, times annotators squared
AROUND = 100  # characters of context

# A document's row id, and how many of its examples have been given.
Cursor = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,18}-[0-9]{1,9}$")]


class Stretch(msgspec.Struct, kw_only=True):
    layer: str | None = None
    after: Cursor | None = None


class Disagreements(Stretch):
    kind: Literal["boundary", "label", "missed", "unsure", "value", "agreed"] | None = None
    label: str | None = None
    other: str | None = None  # with `label`: the label that the other annotator gave that range
    alone: bool = False  # with `label`: the other annotator has no span on that range
    a: str | None = None  # an annotator
    b: str | None = None  # and another
    slice: Annotated[str, msgspec.Meta(pattern=r"^[a-z]+:([a-z]+|[0-9]{1,18})$")] | None = None


class Mistakes(Stretch, kw_only=True):
    annotator: str
    kind: Literal["boundary", "label", "missed", "spurious"] | None = None
    gold: str | None = None  # the gold's label
    marked: str | None = None  # the annotator's
    lowers: Literal["precision", "recall"] | None = None
    checks: bool | None = None  # only hidden checks, or none of them


class Side(msgspec.Struct):
    annotators: list[str]  # nobody stands for the gold
    spans: list[Span]

    @classmethod
    def of(cls, annotators: list[str], spans: Iterable[Mapping[str, Any]]) -> "Side":
        return cls(annotators, [msgspec.convert(span, Span).bare() for span in spans])

    @property
    def is_empty(self) -> bool:
        return not self.spans


class Example(msgspec.Struct):
    """A place in a document. `text` begins at `offset`, and all offsets count in the document."""

    task: int
    document: str
    kind: str
    start: int
    end: int
    offset: int
    text: str
    sides: list[Side]
    times: int = 1  # how often the figure counts it: once for each pair of annotators
    reason: str = ""  # of the decision there

    @classmethod
    def of(
        cls, task: int, record: Record, found: Mapping[str, Any], sides: list[Side], times: int = 1
    ) -> "Example":
        """`found` is an example from `tagging.metrics`."""
        place = Range(found["start"], found["end"])
        offset = max(0, place.start - AROUND)
        text = record.text[offset : place.end + AROUND]
        reason = next((each.reason for each in record.decisions[::-1] if overlaps(each, place)), "")
        return cls(task, record.id or "", found["kind"], *place, offset, text, sides, times, reason)


class Examples(msgspec.Struct):
    results: list[Example]
    after: str | None  # asks for the next page; none when every task has been read


Finder = Callable[[Mapping[int, Record]], Mapping[int, Iterable[Example]]]


def disagreements(layer: Layer, asked: Disagreements) -> Examples:
    from tagging.metrics.agreement import examples

    people = set(filter(None, [asked.a, asked.b]))
    label, other = (_label(layer, name) for name in (asked.label, asked.other))
    cell = (label, other) if label and (other or asked.alone) else None
    work = Annotation.objects.counted().filter(task=OuterRef("id"))
    sieve = [Exists(work.filter(annotator__username=name)) for name in people]
    for name in filter(None, (label, other)):
        ids = layer.label_set.ids_of(layer.label_named(name))
        sieve.append(Exists(work.filter(label_uses.naming(ids))))

    def in_record(pk: int, record: Record) -> Iterator[Example]:
        places = defaultdict(list)
        for found in examples(record, label=label, pair=people, kind=asked.kind, cell=cell):
            places[found["start"], found["end"], found["kind"]].append(found)
        for _, pairs in sorted(places.items()):
            yield Example.of(pk, record, pairs[0], _sides(pairs), times=len(pairs))

    def find(loaded: Mapping[int, Record]) -> dict[int, Iterable[Example]]:
        slices = agreement.slices_of(loaded) if asked.slice else {}
        chosen = (pk for pk in loaded if not asked.slice or asked.slice in slices[pk])
        return {pk: in_record(pk, loaded[pk]) for pk in chosen}

    return page(layer, agreement.shared(layer).filter(*sieve), asked.after, find)


def mistakes(layer: Layer, asked: Mistakes) -> Examples:
    gold, marked = (_label(layer, name) for name in (asked.gold, asked.marked))
    harmless = {"precision": "missed", "recall": "spurious"}.get(asked.lowers or "")

    def wanted(example: Example) -> bool:
        theirs, right = (side.spans[0].label if side.spans else None for side in example.sides)
        return (
            asked.kind in (None, example.kind)
            and example.kind != harmless
            and gold in (None, right)
            and marked in (None, theirs)
        )

    def find(loaded: Mapping[int, Record]) -> dict[int, Iterable[Example]]:
        return {
            pk: filter(wanted, _mistakes_in(pk, record, asked.annotator))
            for pk, record in loaded.items()
        }

    work = Annotation.objects.filter(
        task=OuterRef("id"), annotator__username=asked.annotator, state=Annotation.State.SUBMITTED
    )
    work = work if asked.checks is None else work.filter(hidden_check=asked.checks)
    return page(layer, layer.tasks.finished().filter(Exists(work)), asked.after, find)


def page(
    layer: Layer, tasks: QuerySet[Task], after: str | None, find: Finder, *, latest: bool = False
) -> Examples:
    """What `find` makes of the next tasks, in the order of import or with the `latest` first."""
    order, onward, up_to = ("-", "lte", "gt") if latest else ("", "gte", "lt")
    first, given = map(int, after.split("-")) if after else (None, 0)
    rest = layer.tasks.order_by(f"{order}document_id")
    rest = rest if first is None else rest.filter(**{f"document_id__{onward}": first})
    beyond = next(iter(rest.values_list("document_id", flat=True)[SIFTED : SIFTED + 1]), None)
    rest = rest if beyond is None else rest.filter(**{f"document_id__{up_to}": beyond})
    rows = list((tasks & rest).values_list("id", "document_id")[: READ + 1])
    if len(rows) > READ:
        _, beyond = rows.pop()
    results: list[Example] = []
    read = 0
    for documents in _loads(rows):
        found = find(records.load(layer, documents, Part.WORK))
        for pk, document in documents.items():
            for number, example in enumerate(found.get(pk, ())):
                if document == first and number < given:
                    continue
                if len(results) == PAGE:
                    return Examples(results, f"{document}-{number}")
                results.append(example)
        read += len(documents)
    if read < len(rows):
        _, beyond = rows[read]
    return Examples(results, None if beyond is None else f"{beyond}-0")


def _loads(rows: Iterable[tuple[int, int]]) -> Iterator[dict[int, int]]:
    """Each task's document, a few at a time, until they have taken a page's effort."""
    effort = 0
    for chunk in in_chunks(rows, AT_ONCE):
        tasks = Task.objects.filter(id__in=[pk for pk, _ in chunk])
        known = tasks.values_list("id", Length("document__text"), "submitted")
        sizes = {pk: length * max(annotators, 1) ** 2 for pk, length, annotators in known}
        load = {}
        for pk, document in chunk:
            if effort < EFFORT:
                load[pk] = document
                effort += sizes.get(pk, 0)
        yield load
        if effort >= EFFORT:
            return


def _mistakes_in(task_id: int, record: Record, name: str) -> Iterator[Example]:
    """Where a person's work differs from the gold: their side first, then the gold's."""
    from tagging.metrics import annotators

    for work in record.annotations if record.spans is not None else ():
        if work.annotator == name:
            for found in annotators.mistakes(record, work):
                sides = [Side.of([name], found["marked"]), Side.of([], found["gold"])]
                yield Example.of(task_id, record, found, sides)


def _label(layer: Layer, name: str | None) -> str | None:
    return layer.label_named(name).name if name else None


def _sides(pairs: Iterable[Mapping[str, Any]]) -> list[Side]:
    """The distinct ways in which some pairs marked one place, the most chosen first."""
    choosers: dict[tuple[Span, ...], set[str]] = defaultdict(set)
    seen: dict[str, object] = {}  # each person is in many pairs, mostly with the same spans
    for pair in pairs:
        for name, spans in ((pair["a"], pair["a_spans"]), (pair["b"], pair["b_spans"])):
            if seen.get(name) != spans:
                seen[name] = spans
                choosers[tuple(Side.of([], spans).spans)].add(name)
    sides = [Side(sorted(names), list(spans)) for spans, names in choosers.items()]
    return sorted(sides, key=lambda side: -len(side.annotators))
