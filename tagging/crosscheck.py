"""Suspected errors: where a tagger that never saw a record is sure that its gold is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from tagging.alignment import TokenIndex
from tagging.errors import InputError
from tagging.lattice import Floats
from tagging.metrics.matching import match
from tagging.metrics.scores import scorable, score
from tagging.records import Record
from tagging.spans import Span, clusters, hull
from tagging.taggers import learn
from tagging.taggers.base import Progress
from tagging.taggers.chain import ChainTagger

FOLDS = 5
STRONG = 0.7  # a tagger less sure than this is too often the one that is wrong


class Suspect(NamedTuple):
    record: int  # its index among those given
    start: int
    end: int
    gold: list[Span]
    predicted: list[Span]  # none means "no entity"
    score: float  # how sure the tagger is of its reading, from STRONG to 1


def suspects(
    records: Sequence[Record],
    name: str = "crf",
    settings: Mapping[str, Any] = {},
    progress: Progress | None = None,
) -> list[Suspect]:
    """The strongest first. Records come tokenized, and those without gold are passed over."""
    folds = _folds(records)
    found: list[Suspect] = []
    for done, held in enumerate(folds):
        others = [records[at] for fold in folds if fold is not held for at in fold]
        if any(not span.unknown for record in others for span in record.spans or ()):
            tagger = learn(name, others, settings)
            if not isinstance(tagger, ChainTagger):
                raise InputError(f"The {name} tagger cannot check gold. Choose crf or encoder.")
            found += _check({at: records[at] for at in held}, tagger)
        if progress:
            progress((done + 1) / len(folds))
    strong = [suspect for suspect in found if suspect.score >= STRONG]
    return sorted(strong, key=lambda suspect: (-suspect.score, suspect.record, suspect.start))


def _folds(records: Sequence[Record]) -> list[list[int]]:
    """A group stays together, because one mistake is often repeated all through it."""
    groups: dict[str | int, list[int]] = {}
    for at, record in enumerate(records):
        if record.spans is not None:
            groups.setdefault(record.group or at, []).append(at)
    folds: list[list[int]] = [[] for _ in range(min(FOLDS, len(groups)))]
    for members in groups.values():
        min(folds, key=len).extend(members)
    return folds


def _check(held: Mapping[int, Record], tagger: ChainTagger) -> Iterator[Suspect]:
    records = list(held.values())
    predicted = tagger.tag(records)
    # A tagger is calmly silent on the entities that it misses, so silence counts for its recall.
    recall = score(zip(records, predicted, strict=True))["entities"]["recall"] or 0
    for at, spans, silence in zip(held, predicted, tagger.silences(records), strict=True):
        yield from _disagreements(at, held[at], spans, recall * silence, tagger.labels)


def _disagreements(
    at: int, record: Record, spans: list[Span], silence: Floats, labels: list[str]
) -> Iterator[Suspect]:
    gold, predicted = scorable(record, spans)
    groups = clusters(gold)
    # A tagger gives flat spans, so it can judge only the outermost, and those that cross none.
    crossing = {s for group in groups if hull(group).end > group[0].end for s in group}
    outermost = [span for group in groups for span in group if span is group[0] or span in crossing]
    index = TokenIndex(record.tokens or ())
    for ours, theirs in match(outermost, predicted)[1]:
        if any(s in crossing or s.label not in labels or not index.fits(s) for s in ours):
            continue  # the tagger could not have agreed
        start, end = hull([*ours, *theirs])
        if theirs:
            sure = prod(span.confidence or 0 for span in theirs)
        else:
            sure = float(silence[slice(*index.touching(start, end))].min())
        yield Suspect(at, start, end, ours, theirs, sure)
