"""Moving a live project to another version of its normalization and tokenization."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.text import segments
from annotation.domain.walking import in_chunks
from annotation.models import Job, Layer, Project, Segmentation, Task, Tokenization, User
from tagging.alignment import TokenIndex
from tagging.errors import InputError, shorten
from tagging.records import Record
from tagging.spans import Span
from tagging.text.segmentation import Segmenter, Segments

CORRECTED = "text:corrected"
MOST_EXAMPLES = 100
# The abbreviations become one pattern, which nests a level deeper for each letter.
LONGEST_ABBREVIATION = 100
ABBREVIATION_CHARACTERS = 50_000


class TextChange(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is left out stays as it is. `version` asks for an earlier version instead."""

    normalize: list[str] | None = None
    tokenizer: str | None = None
    abbreviations: list[str] | None = None
    language: str | None = None
    version: int | None = None
    dry_run: bool = False


class Misfit(msgspec.Struct):
    layer: str
    task: int
    document: str
    start: int
    end: int
    label: str | None
    quote: str
    tokens: list[str]  # the new ones that it touches


class Effect(msgspec.Struct):
    """What a version does to a project. It moves no span."""

    version: int | None = None  # None if it does not exist yet
    dry_run: bool = False
    documents: int = 0
    changed: int = 0  # documents whose tokens, sentences or forms differ
    tokens_before: int = 0
    tokens_after: int = 0
    edited: int = 0  # documents whose corrections stay behind with the present version
    spans_off_edges: int = 0
    tags_to_review: int = 0
    examples: list[Misfit] = []


def versions(project: Project) -> list[Tokenization]:
    """The project's versions. A version's number is its place here, from 1."""
    return list(project.tokenizations.select_related("normalization").order_by("id"))


def number_of(project: Project, tokenization: Tokenization) -> int:
    return project.tokenizations.filter(id__lte=tokenization.id).count()


def arguments(project: Project, change: TextChange) -> tuple[list[str], str, dict[str, Any]]:
    """The Segmenter's arguments: those of the present or the named version, with the change."""
    _check_abbreviations(" ".join(change.abbreviations or ()))
    base = _named(project, change.version) if change.version is not None else project.tokenization
    asked = {"abbreviations": change.abbreviations, "language": change.language}
    settings = base.settings | {name: value for name, value in asked.items() if value is not None}
    return (
        base.normalization.steps if change.normalize is None else change.normalize,
        change.tokenizer or base.tokenizer,
        {name: value for name, value in settings.items() if value},
    )


def new_job(*, project: Project, change: TextChange, by: User | None = None) -> Job:
    Segmenter(*arguments(project, change))  # refuses a bad name now, not in the job
    return retokenize.new(project=project, by=by, params=msgspec.to_builtins(change))


@jobs.job("Retokenizing")
def retokenize(job: Job, progress: jobs.Progress) -> Effect:
    """The project switches only at the end, so a job that stops early has changed nothing."""
    project = jobs.project_of(job)
    change = msgspec.convert(job.params, TextChange)
    asked = arguments(project, change)
    segmenter = Segmenter(*asked)
    version = _existing(project, change, segmenter)
    if version is None and not change.dry_run:
        version = segments.new_tokenization(project, *asked)
    effect = Effect(number_of(project, version) if version else None, change.dry_run)
    if version != project.tokenization:
        corrected = Segmentation.objects.filter(tokenization=project.tokenization, edited=True)
        effect.edited = corrected.count()
    layers, unmoved, began = list(project.layers.all()), [], timezone.now()
    for sources in segments.sources_in(project.documents.all(), progress):
        if version and not change.dry_run:
            after = segments.of_documents(version, sources)
        else:
            after = segments.stored(version, sources) if version else {}
            for pk in sources.keys() - after.keys():
                after[pk] = segments.compute(segmenter, sources[pk])
        _count(effect, segments.of_documents(project.tokenization, sources), after)
        for layer in layers:
            unmoved += _examine(layer, after, effect)
    if version and not change.dry_run:
        _switch(job, version, _not_corrected_since(began, project, unmoved), effect)
    return effect


def misfits(record: Record, index: TokenIndex) -> Iterator[Span]:
    """The spans, gold or anyone's, that do not lie on these tokens. Each comes once."""
    marked = [*(record.spans or ()), *(span for work in record.annotations for span in work.spans)]
    for span in sorted({(each.start, each.end, each.label): each for each in marked}.values()):
        first, after = index.touching(span.start, span.end)
        if not index.fits(span) or (record.token_tags and after - first > 1):
            yield span


def _check_abbreviations(typed: str) -> None:
    if len(typed) > ABBREVIATION_CHARACTERS:
        raise InputError(f"Abbreviations can have {ABBREVIATION_CHARACTERS:,} characters in all.")
    for word in typed.split():
        if len(word.casefold()) > LONGEST_ABBREVIATION:
            limit = f"the limit of {LONGEST_ABBREVIATION} characters"
            raise InputError(f"The abbreviation “{shorten(word)}” is past {limit}.")


def _named(project: Project, number: int) -> Tokenization:
    known = versions(project)
    if not 1 <= number <= len(known):
        raise InputError(f"There is no version {number}. The project has 1 to {len(known)}.")
    return known[number - 1]


def _existing(project: Project, change: TextChange, segmenter: Segmenter) -> Tokenization | None:
    """Asking for what an earlier version did switches back to it, corrections and all."""
    asked = arguments(project, change)
    named = [] if change.version is None else [_named(project, change.version)]
    alike = [each for each in versions(project) if each.libraries == segmenter.libraries()]
    for version in named + alike:
        if (version.normalization.steps, version.tokenizer, version.settings) == asked:
            return version
    return None


def _count(effect: Effect, before: Mapping[int, Segments], after: Mapping[int, Segments]) -> None:
    for pk, old in before.items():
        effect.documents += 1
        effect.changed += old != after[pk]
        effect.tokens_before += len(old.tokens)
        effect.tokens_after += len(after[pk].tokens)


def _examine(layer: Layer, after: Mapping[int, Segments], effect: Effect) -> list[int]:
    """Note the spans that the new tokens no longer fit. Gives the tagged tasks that can follow."""
    documents = dict(layer.tasks.filter(document_id__in=after).values_list("id", "document_id"))
    unmoved = []
    for pk, record in records.load(layer, documents, records.Part.ALL).items():
        tokens = after[documents[pk]].tokens
        if tokens == record.tokens:
            if layer.token_tags:
                unmoved.append(pk)
            continue
        old, new = TokenIndex(record.tokens or ()), TokenIndex(tokens)
        fallen = [span for span in misfits(record, new) if old.fits(span)]
        if layer.token_tags:
            effect.tags_to_review += len(fallen)
        else:
            effect.spans_off_edges += len(fallen)
        for span in fallen[: MOST_EXAMPLES - len(effect.examples)]:
            touched = tokens[slice(*new.touching(span.start, span.end))][:12]
            words = [shorten(record.text[start:end]) for start, end in touched]
            quote = shorten(record.text[span.start : span.end])
            place = (layer.name, pk, record.id or "", span.start, span.end)
            effect.examples.append(Misfit(*place, span.label, quote, words))
    return unmoved


def _not_corrected_since(time: datetime, project: Project, task_ids: list[int]) -> list[int]:
    """The others no longer have the tokens that were compared."""
    corrections = project.actions.filter(verb=CORRECTED, time__gte=time)
    return sorted(set(task_ids).difference(corrections.values_list("task_id", flat=True)))


def _switch(job: Job, version: Tokenization, unmoved: list[int], effect: Effect) -> None:
    """Tagged tasks whose tokens differ keep their version until they are looked at again."""
    project = jobs.project_of(job)
    for ids in in_chunks(unmoved, 2000):
        pinned = Task.objects.filter(id__in=ids, tokenization__isnull=False)
        pinned.update(tokenization=version)
    with transaction.atomic():
        project.tokenization = version
        project.save(update_fields=["tokenization"])
        for layer in project.layers.all():
            log("text:retokenized", by=job.by, layer=layer, version=effect.version)
        jobs.conclude(job, effect)
