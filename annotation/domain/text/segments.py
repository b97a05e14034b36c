"""Documents' tokens and sentences: computed on first need, and stored from then on."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from annotation.domain.background.jobs import Progress
from annotation.domain.walking import text_chunks
from annotation.models import (
    Document,
    Normalization,
    Project,
    Segmentation,
    Task,
    Tokenization,
    bulk,
    prepared,
)
from annotation.models.packing import to_json
from tagging.records import Record
from tagging.spans import Offsets
from tagging.text.segmentation import Segmenter, Segments

_stored = msgspec.json.Decoder(Segments)
_supplied = msgspec.json.Decoder(tuple[list[Offsets], list[Offsets] | None])


class Source(NamedTuple):
    """What a document's segments are computed from."""

    text: str
    supplied: str


@transaction.atomic
def new_tokenization(
    project: Project | None,
    normalize: Sequence[str] = (),
    tokenizer: str = "supplied",
    settings: Mapping[str, Any] = {},
) -> Tokenization:
    libraries = Segmenter(normalize, tokenizer, settings).libraries()
    normalization = Normalization.objects.create(
        steps=list(normalize), unicode_version=unicodedata.unidata_version
    )
    return Tokenization.objects.create(
        project=project,
        normalization=normalization,
        tokenizer=tokenizer,
        settings=dict(settings),
        libraries=libraries,
    )


def pack_supplied(record: Record) -> str:
    return to_json((record.tokens, record.sentences)) if record.tokens else ""


def compute(segmenter: Segmenter, source: Source) -> Segments:
    given = _supplied.decode(source.supplied) if source.supplied else (None, None)
    return segmenter.segment(source.text, *given)


def sources_in(
    documents: QuerySet[Document], progress: Progress | None = None
) -> Iterator[dict[int, Source]]:
    """The documents by id, a bounded amount of text at a time."""
    for ids in text_chunks(documents, "text", progress=progress):
        rows = Document.objects.filter(id__in=ids).values_list("id", "text", "supplied")
        yield {pk: Source(text, supplied) for pk, text, supplied in rows}


def stored(tokenization: Tokenization, document_ids: Collection[int]) -> dict[int, Segments]:
    return {pk: _stored.decode(row) for pk, row in _rows(tokenization, document_ids)}


@prepared.select
def _rows(tokenization: Tokenization, document_ids: Collection[int]) -> QuerySet[Any, Any]:
    rows = Segmentation.objects.filter(tokenization=tokenization, document_id__in=document_ids)
    return rows.values_list("document_id", "segments")


def of_documents(tokenization: Tokenization, sources: Mapping[int, Source]) -> dict[int, Segments]:
    """The segments of the documents with these ids."""
    found = stored(tokenization, sources)
    rows = []
    for pk in sources.keys() - found.keys():
        found[pk] = compute(tokenization.segmenter, sources[pk])
        if not _is_as_supplied(tokenization, sources[pk]):
            segments = to_json(found[pk])
            rows.append(
                {"document_id": pk, "tokenization_id": tokenization.id, "segments": segments}
            )
    if rows:
        # If a document has just been erased, the others are stored when they are next needed.
        with suppress(IntegrityError), transaction.atomic():
            bulk.insert(Segmentation, rows, skip_known=True)
    return found


def of_task(task: Task) -> Segments:
    return of_tasks([task])[task.document_id]


def of_tasks(tasks: Iterable[Task]) -> dict[int, Segments]:
    """By their documents' ids."""
    sources: dict[Tokenization, dict[int, Source]] = defaultdict(dict)
    for task in tasks:
        document, tokenization = task.document, task.tokenization or task.layer.project.tokenization
        sources[tokenization][document.id] = Source(document.text, document.supplied)
    return {pk: found for each in sources.items() for pk, found in of_documents(*each).items()}


def _is_as_supplied(tokenization: Tokenization, source: Source) -> bool:
    """Whether no rule or library had a say, so that the document itself is the stored copy."""
    return (
        tokenization.tokenizer == "supplied"
        and not tokenization.normalization.steps
        and source.supplied.endswith("]]]")  # sentences too
    )
