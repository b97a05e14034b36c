"""A layer's tagger versions: their files, which is in use, and what they make of a text.

A version's folder holds the tagger and the records that it learned from.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.exporting import frozen
from annotation.domain.setup import layers
from annotation.models import Layer, TaggerVersion, User
from tagging import taggers
from tagging.errors import InputError
from tagging.fitting import fit
from tagging.records import Record
from tagging.spans import Span

FILE = "tagger.zip"
AS_IT_IS = "hub"  # it learns nothing here, and its records serve only the baseline
KEPT = 5  # of the loop's versions, the newest keep their files
LONGEST_TEXT = 100_000  # characters, to be tagged while the caller waits
MOST_POINTS = 200


class Point(NamedTuple):
    """One point of a learning curve."""

    name: str
    documents: int
    f1: float
    interval: Sequence[float] | None = None


def root() -> Path:
    return Path(settings.HOME, "taggers")


def local_settings() -> dict[str, str]:
    return {"cache": str(Path(settings.HOME, "cache"))}


def of_layer(layer: Layer) -> QuerySet[TaggerVersion]:
    """The newest first. Their settings can hold a long list of terms, so those wait."""
    return layer.taggers.defer("settings").order_by("-id")


def in_use(layer: Layer) -> TaggerVersion | None:
    return of_layer(layer).filter(in_use=True).first()


def curve(layer: Layer) -> list[Point]:
    """The held-out score of each version of the latest tagger that has one."""
    scored = of_layer(layer).filter(scores__has_key="entities")
    rows = list(
        scored.values_list("tagger", "name", "data__documents", "scores__entities")[:MOST_POINTS]
    )
    points = [
        Point(name, documents, scores["f1"], scores["interval"])
        for tagger, name, documents, scores in reversed(rows)
        if tagger == rows[0][0]
    ]
    return sorted(points, key=lambda point: point.documents)


@transaction.atomic
def use(*, version: TaggerVersion, by: User | None = None, chosen: bool = True) -> None:
    """Put a version in use. `chosen` is false where the loop does it."""
    layer = version.layer
    layers.lock(layer)
    version.refresh_from_db(fields=["kept"])
    file_of(version)
    layer.taggers.filter(in_use=True).update(in_use=False)
    version.in_use, version.chosen = True, chosen
    version.save(update_fields=["in_use", "chosen"])
    log("tagger:used", by=by, layer=layer, name=version.name)


def remove_files(*, version: TaggerVersion, by: User | None = None) -> None:
    """Its row stays, with its scores and its suggestions."""
    with transaction.atomic():
        layers.lock(version.layer)
        if not TaggerVersion.objects.filter(id=version.id, in_use=False).update(kept=False):
            raise Clash(f"{version.name} is in use. Put another version in use first.")
        log("tagger:removed", by=by, project=version.layer.project, name=version.name)
    shutil.rmtree(folder_of(version), ignore_errors=True)


def prune(layer: Layer) -> None:
    """Remove the files of the loop's old versions, but of none that a person has chosen."""
    spare = of_layer(layer).filter(automatic=True, kept=True, chosen=False, in_use=False)
    for version in spare[KEPT:]:
        remove_files(version=version)


def folder_of(version: TaggerVersion) -> Path:
    return root() / str(version.id)


def file_of(version: TaggerVersion) -> Path:
    if version.tagger == TaggerVersion.IMPORTED:
        raise InputError(f"{version.name} is a file's predictions, which cannot tag other text.")
    path = folder_of(version) / FILE
    if not (version.kept and path.is_file()):
        raise InputError(f"The files of {version.name} are gone. Train a new version.")
    return path


def download(version: TaggerVersion, *, by: User) -> Path:
    file = file_of(version)
    log("tagger:downloaded", by=by, project=version.layer.project, name=version.name)
    return file


def lessons_of(version: TaggerVersion) -> Iterator[Record]:
    """The records that it learned from, as they were then."""
    return frozen.thaw(file_of(version).parent)


def learned_ids(version: TaggerVersion) -> frozenset[str | None]:
    """The ids of the documents that it learned from."""
    return frozenset() if version.tagger == AS_IT_IS else _learned_ids(file_of(version).parent)


@lru_cache(maxsize=4)
def _learned_ids(folder: Path) -> frozenset[str | None]:
    return frozenset(record.id for record in frozen.thaw(folder))


def load(version: TaggerVersion) -> taggers.Tagger:
    return _load(file_of(version))


@lru_cache(maxsize=2)
def _load(path: Path) -> taggers.Tagger:
    return taggers.load(path, local_settings())


def names_now(version: TaggerVersion) -> dict[str, str]:
    """What each of its labels is called after renames and merges. Retired ones are left out."""
    labels = version.layer.label_set
    present = {pk: label.name for label in labels.active for pk in labels.ids_of(label)}
    return {name: present[pk] for name, pk in version.labels.items() if pk in present}


def predict(
    version: TaggerVersion, records: Sequence[Record], tagger: taggers.Tagger | None = None
) -> list[list[Span]]:
    """The version's spans, or another tagger's of its labels, as the layer could take them now."""
    names, rules = names_now(version), version.layer.rules

    def renamed(spans: Iterable[Span]) -> Iterator[Span]:
        for span in spans:
            if name := names.get(span.label or ""):
                yield replace(span, label=name, origin=version.name)

    return [
        fit(rules, record.text, record.tokens or (), renamed(spans))
        for record, spans in zip(records, (tagger or load(version)).tag(records), strict=True)
    ]


def tag_text(version: TaggerVersion, text: str) -> list[Span]:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"A text can have at most {LONGEST_TEXT:,} characters here. Import a longer one and "
            "pre-tag it, or download the tagger."
        )
    layer = version.layer
    tokenization = version.tokenization or layer.project.tokenization
    record = tokenization.segmenter.record(Record(text=text, token_tags=layer.token_tags))
    return predict(version, [record])[0]
