"""The loop: a layer's tagger learns as gold grows, and stays ahead of the annotators."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q
from msgspec import UNSET, UnsetType

from annotation.domain.actions import log
from annotation.domain.annotating import batches
from annotation.domain.background import jobs, routines
from annotation.domain.background.routines import Routine
from annotation.domain.quality import checks
from annotation.domain.setup import layers
from annotation.domain.taggers import lessons, options, pretagging, training, uncertainty, versions
from annotation.domain.taggers.systems import Trained
from annotation.models import Batch, Job, Layer, Loop, TaggerVersion, Task, User
from tagging.errors import InputError
from tagging.records import Record
from tagging.splits import TEST
from tagging.taggers import TAGGERS

FIRST_SPANS = 30  # of gold, before the first version
GROWTH = 1.1  # of the finished documents, from one version to the next
FEWEST_NEW, FEWEST_NEW_SPANS = 5, 30  # one or the other: documents can be long
FAIR_TRIAL = 20  # held-out spans, on which to overrule a person's choice
REMOTE_HEAD = 50  # tasks, where each costs a call to someone's endpoint
MOVES = ("tasks:updated", "tasks:moved", "documents:imported")  # which disturb a queue's order
ROUND_SECONDS = 15  # of pre-tagging, after which other jobs get their turn


class LoopFields(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What is left out stays as it is. An empty `tagger` follows the one in use."""

    on: bool | UnsetType = UNSET
    tagger: str | UnsetType = UNSET


def of_layer(layer: Layer) -> Loop:
    return Loop.objects.filter(layer=layer).first() or Loop(layer=layer)


@transaction.atomic
def change(*, layer: Layer, fields: LoopFields, by: User | None = None) -> Loop:
    if fields.tagger:
        options.check_tagger(fields.tagger)
        if fields.tagger not in options.learners():
            raise InputError(f"The {fields.tagger} tagger does not learn from gold.")
    given = msgspec.to_builtins(fields)
    loop, _ = Loop.objects.update_or_create(layer=layer, defaults=given)
    log("loop:changed", by=by, layer=layer, **given)
    if not loop.on:
        for job in layer.jobs.filter(routine=True, kind__in=[retrain.name, keep_ahead.name]):
            jobs.cancel(job)
    return loop


def tagger_of(layer: Layer) -> str | None:
    """The tagger that the loop trains, or None for the default one."""
    used = versions.in_use(layer)
    follows = used.tagger if used and TAGGERS[used.tagger].needs_gold else None
    return of_layer(layer).tagger or follows


def is_running(layer: Layer) -> bool:
    return of_layer(layer).on and layer.tasks.filter(state=Task.State.OPEN).exists()


def has_enough_gold(layer: Layer) -> bool:
    return lessons.has_spans(layer, FIRST_SPANS)


@jobs.job("Learning from new gold", queue=Job.Queue.TAGGERS)
def retrain(job: Job, progress: jobs.Progress) -> jobs.Result:
    """Its result says which version was last trained, and from how much gold."""
    layer, last = jobs.layer_of(job), job.result or {}
    name = tagger_of(layer)
    tagger, documents = name or options.default_tagger(), lessons.learnable(layer).count()
    if not _has_grown(layer, tagger, documents, last):
        return last
    version = advance(layer, name, *lessons.parted(layer), progress)
    return {"tagger": tagger, "name": version.name, "documents": documents} if version else last


def advance(
    layer: Layer,
    name: str | None,
    learned_ids: Sequence[int],
    held_ids: Sequence[int],
    progress: jobs.Progress,
) -> TaggerVersion | None:
    """Train a version, and put it in use if it is no worse on the held-out tasks."""
    learned = lessons.current(layer, lessons.sample(layer, learned_ids).values())
    if lessons.spans_in(learned) < FIRST_SPANS / 2:
        return None
    held = lessons.current(layer, lessons.read(layer, held_ids, lessons.HELD_OUT_WORDS).values())
    held = lessons.without_copies(held, learned)
    version = training.train(
        layer, name, learned, lambda part: progress(0.9 * part), automatic=True
    )
    training.keep_score(version, held)
    rival = versions.in_use(layer)
    better, verdict = _judge(version, rival, held) if rival else (True, "")
    progress(1)
    with transaction.atomic():
        layers.lock(layer)
        if better and versions.in_use(layer) == rival:
            versions.use(version=version, chosen=False)
        elif better:
            verdict = "Another version was put in use while it was being scored."
        version.note = f"{version.note} {verdict}".strip()
        version.save(update_fields=["note"])
    versions.prune(layer)
    return version


def _has_grown(layer: Layer, tagger: str, documents: int, last: dict[str, Any]) -> bool:
    """Since the loop's last version of this tagger, or since one that a person trained."""
    stand_in = Q(name=last["name"]) if last.get("tagger") == tagger else Q()
    newest = versions.of_layer(layer).filter(Q(tagger=tagger) | stand_in).first()
    if newest is None or newest.tokenization_id != layer.project.tokenization_id:
        return True
    if not versions.in_use(layer):  # it was withdrawn, or trained only to be scored
        return True
    before: int = last["documents"] if last.get("name") == newest.name else newest.data["documents"]
    if documents < before / GROWTH:  # a new split, or an import undone
        return True
    new = documents - before
    spans_each: float = newest.data["spans"] / max(newest.data["documents"], 1)
    enough = new >= FEWEST_NEW or new * spans_each >= FEWEST_NEW_SPANS
    return enough and documents >= before * GROWTH


def _judge(version: TaggerVersion, rival: TaggerVersion, held: list[Record]) -> tuple[bool, str]:
    """Whether the version is no worse, on the held-out records that its rival never saw."""
    from tagging.metrics.scores import compare

    try:
        old = Trained(rival)
        fair = [each for each in held if not (old.has_seen(each) or each.text in old.texts)]
        fair = fair[:REMOTE_HEAD] if TAGGERS[rival.tagger].remote else fair
        if rival.chosen and lessons.spans_in(fair) < FAIR_TRIAL:
            return False, f"Too little gold is new to {rival.name} to compare the two."
        theirs = versions.predict(rival, fair)
    except InputError as error:
        return not rival.chosen, f"{rival.name} could not be scored. {error}"
    found = compare(zip(fair, theirs, versions.predict(version, fair), strict=True))
    if found["difference"] is None:
        return True, ""
    scores = f"{100 * found['second']:.1f} against {100 * found['first']:.1f} for {rival.name}"
    better = found["difference"] >= 0
    if not better:  # it stays in use, and the score that once won it its place would flatter it
        training.keep_score(rival, fair, theirs)
    return better, f"{'No worse' if better else 'Worse'}: {scores}."


@jobs.job("Pre-tagging the queue", queue=Job.Queue.TAGGERS)
def keep_ahead(job: Job, progress: jobs.Progress) -> jobs.Result:
    """Order the queues once for each version, and pre-tag their heads."""
    layer, began = jobs.layer_of(job), time.monotonic()
    version = versions.in_use(layer)
    if version is None:
        return {}
    _shuffle_queues(layer)
    remote = TAGGERS[version.tagger].remote
    ordered = {} if remote else _order_queues(version, (job.result or {}).get("ordered", {}))
    head = pretagging.head(layer, REMOTE_HEAD if remote else pretagging.HEAD)
    # A hidden check needs suggestions too, or it would stand out.
    hidden = checks.reserved(layer)
    head = [*hidden.values_list("id", flat=True), *head]
    served = Task.objects.filter(~Q(document__split=TEST) | Q(id__in=hidden))
    waiting = pretagging.lacking(version, served, spare_imported=True)
    done = 0
    for ids in pretagging.in_parts(version, head, waiting):
        done += pretagging.suggest(version, ids)["documents"]
        progress(done / len(head))
        if time.monotonic() - began > ROUND_SECONDS:
            routines.go_on(job)
            break
    return {"name": version.name, "documents": done, "ordered": ordered}


def _shuffle_queues(layer: Layer) -> None:
    """Where nobody has chosen an order. Chance leaves less to correct than uncertainty does."""
    unchosen = layer.batches.filter(order=Batch.Order.AUTO, suggestions=True)
    for pk in list(unchosen.values_list("id", flat=True)):
        with jobs.change_and_jobs() as then:
            if unchosen.filter(id=pk).update(order=Batch.Order.RANDOM):
                params = {"batch": pk, "columns": ["position"]}
                then(batches.update_tasks.new(layer=layer, params=params))


def _order_queues(version: TaggerVersion, before: dict[str, list[int]]) -> dict[str, list[int]]:
    """Gives, for each "uncertain" batch, the version and the change that its order follows."""
    layer, after = version.layer, {}
    for batch in layer.batches.filter(order=Batch.Order.UNCERTAIN):
        moves = layer.actions.filter(verb__in=MOVES).order_by("-id").values_list("id", flat=True)
        after[str(batch.id)] = [version.id, moves.first() or 0]
        if after[str(batch.id)] != before.get(str(batch.id)):
            uncertainty.reorder(batch, version)
    return after


RETRAINING = Routine(
    retrain,
    rest=timedelta(seconds=5),
    patience=1,
    needed=lambda layer: is_running(layer) and has_enough_gold(layer),
)
PRETAGGING = Routine(
    keep_ahead,
    patience=1,
    needed=lambda layer: is_running(layer) and layer.taggers.filter(in_use=True).exists(),
)
ROUTINES = [PRETAGGING, RETRAINING]
