"""Choosing some of a layer's documents: what the Documents screen shows, changes and exports."""

from typing import Annotated, Literal

import msgspec
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Substr

from annotation.domain.browsing.phrases import Phrase
from annotation.models import Annotation, Document, GoldSpan, Layer, Task
from annotation.models.gold import PHRASE_LENGTH
from annotation.models.lookups import HasEntry
from tagging.errors import InputError

NO_SPLIT = "none"
MOST_TICKED = 1000

Words = Annotated[str, msgspec.Meta(max_length=300)]
RowId = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Filters(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A document must pass all that are set. Label, span and unknowns speak of one gold span."""

    q: Words = ""  # in the text, or the whole of the document's id
    state: Literal["", "open", "disputed", "review", "done"] = ""
    label: Words = ""
    span: Words = ""  # in the text of a gold span
    unknowns: bool = False
    annotator: Words = ""  # who has submitted it
    split: Words = ""  # or "none"
    group: Words = ""
    batch: Words = ""  # its name
    meta: Words = ""  # KEY=VALUE
    source: RowId = msgspec.field(default=0, name="import")  # the job that brought the document
    flagged: bool = False
    ids: Annotated[str, msgspec.Meta(pattern=r"^([0-9]{1,18}(,[0-9]{1,18})*)?$")] = ""  # of tasks

    def __post_init__(self) -> None:
        if self.meta and "=" not in self.meta:
            raise InputError("Give metadata as KEY=VALUE, such as source=phone.")
        if self.ids.count(",") >= MOST_TICKED:
            raise InputError(f"At most {MOST_TICKED:,} documents can be named one by one.")

    @property
    def about_spans(self) -> bool:
        return bool(self.label or self.span or self.unknowns)

    def as_query(self) -> dict[str, str]:
        """The filters that are set, as the fields of a query string."""
        every = zip(self.__struct_encode_fields__, msgspec.structs.astuple(self), strict=True)
        return {name: "true" if value is True else str(value) for name, value in every if value}


def tasks_for(
    layer: Layer, filters: Filters, between: tuple[int, int] | None = None
) -> QuerySet[Task]:
    """`between` is the first and the last id of the documents to look at."""
    equal = {
        "state": filters.state,
        "flagged": filters.flagged,
        "id__in": filters.ids and filters.ids.split(","),
        "batch__name": filters.batch,
        "document__id__range": between,
    }
    tasks = layer.tasks.filter(**{column: value for column, value in equal.items() if value})
    if wanted := _of_the_document(filters):
        own = Document.objects.filter(wanted, id=OuterRef("document"))
        if between:  # told the range twice, PostgreSQL reads both tables side by side
            tasks = tasks.filter(Exists(own.filter(id__range=between)))
        else:  # as a join, it may read every text again for each chunk of an export
            tasks = tasks.filter(document_id=Subquery(own.values("id")))
    if filters.annotator:
        theirs = Annotation.objects.counted().filter(annotator__username=filters.annotator)
        tasks = tasks.filter(_has(theirs))
    if filters.about_spans:
        tasks = tasks.filter(_has(gold_for(layer, filters)))
    return tasks


def gold_for(layer: Layer, filters: Filters) -> QuerySet[GoldSpan]:
    """The gold spans that the label, span and unknowns filters speak of, in any task."""
    spans = GoldSpan.objects.filter(unknown=True) if filters.unknowns else GoldSpan.objects.all()
    if filters.label:
        label = layer.label_named(filters.label)
        # Adding 0 hides the labels' index, which SQLite would otherwise read whole for each task.
        unindexed = spans.alias(label_number=F("label_id") + 0)
        spans = unindexed.filter(label_number__in=layer.label_set.ids_of(label))
    if filters.span:
        # A span's row keeps only the beginning of a long quotation.
        length, phrase = F("end") - F("start"), Phrase(filters.span)
        quote = Substr("task__document__text", F("start") + 1, length)
        long = GoldSpan.objects.filter(id=OuterRef("id")).alias(quote=quote)
        rest = Q(end__gt=F("start") + PHRASE_LENGTH) & Exists(long.filter(phrase.within("quote")))
        spans = spans.filter(phrase.within("phrase") | rest)
    return spans


def _has(rows: QuerySet[Annotation] | QuerySet[GoldSpan]) -> Q:
    """Asked task by task. Given EXISTS, PostgreSQL may read the whole table for every stride."""
    return Q(id=Subquery(rows.filter(task=OuterRef("id")).values("task_id")[:1]))


def _of_the_document(filters: Filters) -> Q:
    equal = {"group": filters.group, "source_id": filters.source}
    wanted = Q(**{column: value for column, value in equal.items() if value})
    if filters.split:
        wanted &= Q(split="" if filters.split == NO_SPLIT else filters.split)
    if filters.q:
        wanted &= Q(external_id=filters.q) | Phrase(filters.q).within("text")
    if filters.meta:
        key, _, value = filters.meta.partition("=")
        wanted &= Q(HasEntry(F("meta"), (key.strip(), value.strip())))
    return wanted
