"""Any text as words, sentences, subwords and characters; and a project's own subword vocabulary."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.identity import access
from annotation.domain.text import retokenizing, segments
from annotation.domain.text.retokenizing import TextChange
from annotation.models import Job, Project, User, Vocabulary
from tagging.spans import Offsets
from tagging.splits import HELD, TEST
from tagging.text import graphemes
from tagging.text.normalization import normalize
from tagging.text.segmentation import Segmenter

if TYPE_CHECKING:
    from tagging.text.subwords import Subwords

LONGEST_SAMPLE = 10_000
LEARNED_FROM = 20_000_000  # characters; more text hardly changes which pairs are frequent


class Sample(msgspec.Struct, frozen=True):
    text: Annotated[str, msgspec.Meta(max_length=LONGEST_SAMPLE)]
    change: TextChange = TextChange()
    subwords: str = ""  # a Hugging Face tokenizer; by default the project's own vocabulary


class VocabularySize(msgspec.Struct, frozen=True):
    size: Annotated[int, msgspec.Meta(ge=2, le=100_000)] = 4000


class Unit(msgspec.Struct):
    text: str
    start: int
    end: int


class Cutting(msgspec.Struct):
    units: list[Unit]
    tokens: int
    types: int


class Cuttings(msgspec.Struct):
    words: Cutting
    sentences: Cutting
    subwords: Cutting | None
    characters: Cutting


def cut(project: Project, sample: Sample, by: User | None = None) -> Cuttings:
    if sample.subwords and by:  # a name reaches the hub, and a path the disk
        access.require_admin(by)
    text = sample.text
    found = Segmenter(*retokenizing.arguments(project, sample.change)).segment(text)
    forms = found.forms or _slices(text, found.tokens)
    pieces = None
    if subwords := _subwords(project, sample.subwords):
        cuts = [
            piece
            for token, form in zip(found.tokens, forms, strict=True)
            for piece in subwords.pieces(token, form)
        ]
        pieces = _cutting([each.text for each in cuts], [(each.start, each.end) for each in cuts])
    characters = graphemes.graphemes(text)
    return Cuttings(
        words=_cutting(forms, found.tokens),
        sentences=_cutting(_slices(text, found.sentences), found.sentences),
        subwords=pieces,
        characters=_cutting(_slices(text, characters), characters),
    )


def merges(vocabulary: Vocabulary) -> list[tuple[str, str]]:
    from tagging.text.subwords import Subwords

    return Subwords(vocabulary.serialized).merges()


@jobs.job("Learning a vocabulary")
def learn_vocabulary(job: Job, progress: jobs.Progress) -> jobs.Result:
    """Test documents are left out, since a vocabulary is part of what a model has learned."""
    from tagging.text.subwords import Subwords

    project = jobs.project_of(job)
    steps = project.tokenization.normalization.steps
    read: list[int] = []

    def texts() -> Iterator[str]:
        documents = project.documents.exclude(split__in=[TEST, HELD])
        for sources in segments.sources_in(documents, progress):
            read.extend(len(source.text) for source in sources.values())
            yield from (normalize(source.text, steps).text for source in sources.values())
            if sum(read) >= LEARNED_FROM:
                return

    learned = Subwords.train(texts(), job.params["size"])
    fields = {"serialized": learned.serialized, "documents": len(read), "created": timezone.now()}
    Vocabulary.objects.update_or_create(project=project, defaults=fields)
    log("vocabulary:learned", by=job.by, project=project, size=job.params["size"])
    return {"documents": len(read), "merges": len(learned.merges())}


def _subwords(project: Project, name: str) -> "Subwords | None":
    from tagging.text.subwords import Subwords

    if name:
        return Subwords.load(name)
    own = Vocabulary.objects.filter(project=project).first()
    return Subwords(own.serialized) if own else None


def _slices(text: str, ranges: Sequence[Offsets]) -> list[str]:
    return [text[start:end] for start, end in ranges]


def _cutting(texts: Sequence[str], ranges: Sequence[Offsets]) -> Cutting:
    units = [Unit(text, *place) for text, place in zip(texts, ranges, strict=True)]
    return Cutting(units, tokens=len(units), types=len(set(texts)))
