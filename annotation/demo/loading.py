"""Building the demo project, through the same functions as any other."""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from msgspec.structs import replace

from annotation.demo import notes, simulation, wording
from annotation.domain import actions
from annotation.domain.adjudicating import decisions
from annotation.domain.background import jobs, sweep
from annotation.domain.background.routines import Routine
from annotation.domain.identity import people
from annotation.domain.importing import imports
from annotation.domain.importing.request import ImportOptions
from annotation.domain.setup import labels, layers, projects
from annotation.domain.taggers import evaluation, lessons, loop, systems
from annotation.domain.taggers.evaluation import EvaluationOptions
from annotation.models import Action, Annotation, Batch, Decision, Job, Layer, Role
from annotation.models.packing import to_json
from tagging import splits
from tagging.records import Record

PROJECT = "Claims intake"
# Whom a visitor acts as in each role.
VISITORS = {role.label: f"demo-{role.label}" for role in Role}
DAYS_OF_WORK = 9
OVERSIGHT_EVERY = 19  # notes: everyone misses one span, so the gold has errors to be found
TAGGER = "crf"  # which needs no download
GOLD_SHARES = (0.06, 0.15, 0.4)  # of today's gold, when the earlier versions were trained


def load() -> Layer:
    random = Random(47)
    project = projects.create(
        name=PROJECT,
        description="Invented claim notes, marked by simulated annotators.",
        simulated=True,
    )
    layer = layers.create(project=project, name="entities", annotators=2)
    layer.batches.update(order=Batch.Order.IMPORT)  # so that every visitor gets the same first note
    labels.add(layer=layer, new=wording.LABELS)
    layer.guidelines.create(version=layer.version, text=wording.GUIDELINES)
    path = settings.HOME / "claim-notes.jsonl"
    path.write_text("\n".join(map(to_json, _worked_notes(random))), encoding="utf-8")
    jobs.run_here(imports.new_job(project=PROJECT, paths=[path], options=ImportOptions()))
    path.unlink()
    _add_people(layer)
    _spread_over_days(random)
    _date_decisions(layer, random)
    _grow_taggers(layer)
    _run_now(loop.PRETAGGING, layer)
    sweep.start_routines()  # so that every dashboard is filled before its first visitor comes
    _run_queued()
    return layer


def _worked_notes(random: Random) -> Iterator[Record]:
    """The first claims wait for a second annotator, the last for a first; the rest are marked."""
    written = list(notes.write_notes(random))
    split_of = splits.assign(splits.Member(each.id, each.group, each.time) for each in written)
    for number, record in enumerate(written):
        record = replace(record, split=split_of[record.id])
        place = number / len(written)
        annotators = 1 if place < 0.12 else 3 if place < 0.22 else 2 if place < 0.8 else 0
        settled = annotators > 1 and random.random() < 0.8
        if number % OVERSIGHT_EVERY == OVERSIGHT_EVERY - 1 and record.spans:
            overlooked = record.spans[number % len(record.spans)]
            record = replace(record, spans=[span for span in record.spans if span != overlooked])
        yield simulation.work_on(record, random, annotators=annotators, settled=settled)


def _add_people(layer: Layer) -> None:
    roles = {each.name: Role.ANNOTATOR for each in simulation.ANNOTATORS}
    roles |= {simulation.ADJUDICATOR: Role.ADJUDICATOR}
    roles |= {VISITORS[role.label]: role for role in Role}
    for name, role in roles.items():
        user = people.add_user(name=name, admin=role == Role.ADMIN)
        people.set_role(project=layer.project, user=user, role=role)
        if name in VISITORS.values():  # those with no way in get no checks, and count as gone
            people.new_token(user=user)


def _spread_over_days(random: Random) -> None:
    """Work from a file has no time of its own, and the dashboards show the pace."""
    now = timezone.now()
    annotations = list(Annotation.objects.only("id"))
    for annotation in annotations:
        annotation.submitted_at = now - timedelta(random.triangular(0, DAYS_OF_WORK, 2))
    Annotation.objects.bulk_update(annotations, ["submitted_at"])


@transaction.atomic
def _date_decisions(layer: Layer, random: Random) -> None:
    """Make each decision a step of its own, taken some time after its document was annotated."""
    now = timezone.now()
    made = Decision.objects.annotate(ready=Max("task__annotations__submitted_at")).order_by("id")
    timed = [(each.ready + (now - each.ready) * random.random() / 2, each) for each in made]
    for when, decision in sorted(timed, key=lambda pair: pair[0]):
        place = {"project": layer.project, "layer": layer, "task_id": decision.task_id}
        step = Action.objects.create(
            verb=decisions.DECIDED, by_id=decision.by_id, time=when, **place
        )
        Decision.objects.filter(id=decision.id).update(action=step, created=when)


def _grow_taggers(layer: Layer) -> None:
    """The versions that the loop would have trained as the gold grew, and then today's."""
    loop.change(layer=layer, fields=loop.LoopFields(tagger=TAGGER))
    learned, held_out = lessons.parted(layer)
    for share in GOLD_SHARES:
        loop.advance(layer, TAGGER, learned[: int(share * len(learned))], held_out, lambda _: None)
    _run_now(loop.RETRAINING, layer)
    slipshod = systems.ANNOTATOR + simulation.ANNOTATORS[-1].name
    for options in (
        EvaluationOptions(tagger=slipshod, split="all"),
        EvaluationOptions(tagger=f"{TAGGER}-2", against=f"{TAGGER}-1", split="held-out"),
    ):
        jobs.run_here(evaluation.new_job(layer=layer, chosen=options))


def _run_now(routine: Routine, layer: Layer) -> None:
    routine.start_if_due(layer, None, actions.last_change(layer))
    _run_queued()


def _run_queued() -> None:
    queued = Job.objects.filter(state=Job.State.QUEUED).order_by("id")
    for pk in queued.values_list("id", flat=True):
        jobs.run(pk)
