"""Training a new version of a layer's tagger."""

import shutil
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction

from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.exporting import frozen, manifest
from annotation.domain.setup import layers
from annotation.domain.taggers import lessons, options, versions
from annotation.domain.taggers.options import TrainingOptions
from annotation.domain.walking import id_chunks
from annotation.models import Job, Layer, TaggerVersion, User
from tagging import taggers
from tagging.errors import InputError
from tagging.publishing import put
from tagging.records import Record
from tagging.spans import Span

STAND_IN = "crf"  # for a default tagger whose model cannot be had


def new_job(*, layer: Layer, chosen: TrainingOptions, by: User | None = None) -> Job:
    """With no tagger named, that of the version in use or else the default one."""
    used = versions.in_use(layer)
    implied = "rules" if chosen.patterns else used and used.tagger
    name = chosen.tagger or implied or (options.default_tagger() if chosen.model else None)
    options.check_tagger(name or options.default_tagger())
    given = options.given_settings(layer, name or options.default_tagger(), chosen, by)
    params = {"tagger": name, "settings": given, "fresh": chosen.fresh}
    return train_tagger.new(layer=layer, by=by, params=params)


@jobs.job("Training", queue=Job.Queue.TAGGERS)
def train_tagger(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    if version := layer.taggers.filter(name=job.params.get("trained"), kept=True).first():
        _score_on_dev(version, list(versions.lessons_of(version)))  # an earlier run was cut off
    else:
        name, given, fresh = (job.params[key] for key in ("tagger", "settings", "fresh"))
        version = train_on_all(layer, name, progress, given=given, fresh=fresh, by=job.by, job=job)
    about = {"name": version.name, "tagger": version.tagger, "note": version.note}
    with transaction.atomic():
        versions.use(version=version, by=job.by)
        return jobs.conclude(job, {**about, **version.data, "dev": version.scores or None})


def version_for(
    layer: Layer, name: str | None, progress: jobs.Progress, by: User | None = None
) -> TaggerVersion:
    """A version by its name or by its tagger's, or the one in use. Trained if there is none."""
    known = versions.of_layer(layer).order_by("-in_use", "-id")
    if name and name not in taggers.TAGGERS:
        check_name(layer, name)
        return known.get(name=name)
    found = None if name else versions.in_use(layer)
    found = found or known.filter(tagger=name or options.default_tagger(), kept=True).first()
    return found or train_on_all(layer, name, progress, by=by)


def check_name(layer: Layer, name: str | None) -> None:
    """Refuse at once a name that `version_for` could do nothing with."""
    if name in taggers.TAGGERS:
        options.check_tagger(name or "")
    elif name and not layer.taggers.filter(name=name).exists():
        known = [*taggers.TAGGERS, *versions.of_layer(layer).values_list("name", flat=True)[:10]]
        raise InputError(
            f"There is no tagger or version “{name}”. Choose from: {', '.join(known)}."
        )


def train_on_all(
    layer: Layer, name: str | None, progress: jobs.Progress, **how: Any
) -> TaggerVersion:
    """Fit all the gold that may be learned from, and score it on the dev split."""
    task_ids = (pk for ids in id_chunks(lessons.learnable(layer)) for pk in ids)
    learned = lessons.current(layer, lessons.read(layer, task_ids).values())
    version = train(layer, name, learned, progress, **how)
    _score_on_dev(version, learned)
    return version


def train(
    layer: Layer,
    name: str | None,
    learned: Sequence[Record],
    progress: jobs.Progress,
    *,
    given: Mapping[str, Any] = {},
    fresh: bool = False,
    automatic: bool = False,
    by: User | None = None,
    job: Job | None = None,
) -> TaggerVersion:
    """A new version, not yet in use. With no name, of the default tagger. `job` notes its name."""
    began, kind, note = time.monotonic(), name or options.default_tagger(), ""
    if taggers.TAGGERS[kind].needs_gold and not lessons.spans_in(learned):
        raise InputError(
            "There is no gold to learn from. Finish some documents outside the dev and test "
            "splits, import some gold, or start with the rules tagger."
        )
    chosen = options.settings_for(layer, kind, given, fresh=fresh)
    try:
        tagger = taggers.learn(kind, learned, chosen | versions.local_settings(), progress)
    except InputError as error:
        if name or kind not in options.PRETRAINED:
            raise
        kind, note = STAND_IN, f"It stands in for {kind}. {error}"
        chosen = options.settings_for(layer, kind, {}, fresh=True)
        tagger = taggers.learn(kind, learned, chosen, progress)
    version = TaggerVersion(
        layer=layer,
        tagger=kind,
        tokenization=layer.project.tokenization,
        settings=chosen,
        labels=_label_ids(layer, tagger, by),
        data=_described([] if kind == versions.AS_IT_IS else learned)
        | {"seconds": round(time.monotonic() - began, 2)},
        contract=manifest.contract(layer),
        automatic=automatic,
        kept=True,
    )
    if strangers := [label for label in tagger.labels if label not in version.labels]:
        note = f"The layer lacks {', '.join(strangers)}, so it suggests none of those."
    version.note = note
    _store(version, tagger, learned, by, job)
    return version


def keep_score(
    version: TaggerVersion, held_out: Sequence[Record], found: Sequence[Sequence[Span]] = ()
) -> None:
    """`found` is what the version made of the records, if that is at hand."""
    from tagging.metrics.scores import score

    if lessons.spans_in(held_out):
        report = score(zip(held_out, found or versions.predict(version, held_out), strict=True))
        version.scores = {key: report[key] for key in ("documents", "entities", "labels", "tokens")}
        version.save(update_fields=["scores"])


def _score_on_dev(version: TaggerVersion, learned: Sequence[Record]) -> None:
    if version.tagger in options.learners():
        layer = version.layer
        dev = lessons.read(layer, lessons.dev_ids(layer), lessons.HELD_OUT_WORDS)
        keep_score(version, lessons.without_copies(lessons.current(layer, dev.values()), learned))


def _label_ids(layer: Layer, tagger: taggers.Tagger, by: User | None) -> dict[str, int]:
    if not layer.label_set.by_name:
        options.require_labels(layer, tagger.labels, by)
    known = layer.label_set.by_name
    ids = {name: known[name].id for name in tagger.labels if name in known}
    if not ids:
        raise InputError(
            f"The layer has none of the model's labels: {', '.join(tagger.labels)}. "
            "Give a label map (--map), such as PER=PERSON."
        )
    return ids


def _described(learned: Sequence[Record]) -> dict[str, Any]:
    spans = (span for record in learned for span in record.spans or () if not span.unknown)
    labels = Counter(span.label or "" for span in spans)
    return {
        "documents": len(learned),
        "tokens": sum(len(record.tokens or ()) for record in learned),
        "spans": labels.total(),
        "labels": dict(sorted(labels.items())),
        "splits": dict(Counter(map(frozen.split_of, learned))),
    }


def _store(
    version: TaggerVersion,
    tagger: taggers.Tagger,
    learned: Sequence[Record],
    by: User | None,
    job: Job | None,
) -> None:
    """The row and its folder appear together, or neither does."""
    layer, tokenization = version.layer, version.layer.project.tokenization
    card = {
        "project": layer.project.name,
        "layer": layer.name,
        "data": version.data,
        "contract": version.contract,
        "segmenter": {
            "normalize": tokenization.normalization.steps,
            "tokenizer": tokenization.tokenizer,
            "settings": tokenization.settings,
        },
    }
    versions.root().mkdir(exist_ok=True)
    with TemporaryDirectory(dir=versions.root(), prefix=".") as scratch:
        folder = Path(scratch, "version")
        folder.mkdir()
        taggers.save(tagger, folder / versions.FILE, card)
        frozen.freeze(learned, folder)
        with transaction.atomic():
            layers.lock(layer)
            number = layer.taggers.filter(tagger=version.tagger).count() + 1
            version.name = f"{version.tagger}-{number}"
            version.save()
            log("tagger:trained", by=by, project=layer.project, name=version.name)
            if job:
                jobs.note(job, trained=version.name)
            # One is left if the database was restored from before it, or its commit failed.
            shutil.rmtree(versions.folder_of(version), ignore_errors=True)
            put(folder, versions.folder_of(version))
