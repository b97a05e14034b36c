"""Building the project. A seed goes through the product itself, and SQL copies it to the size."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management.color import no_style
from django.db import ProgrammingError, connection, models, transaction
from django.db.models import Max
from django.test import override_settings

from annotation.domain.adjudicating import decisions
from annotation.domain.annotating.ordering import GROUP_ROOM
from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.importing import imports
from annotation.domain.importing.request import ImportOptions
from annotation.domain.setup import projects
from annotation.models import (
    Action,
    Annotation,
    Conflict,
    Decision,
    Document,
    GoldSpan,
    Project,
    Role,
    Segmentation,
    Suggestion,
    Task,
    bulk,
    statistics,
)
from annotation.site.discovery import declared
from benchmarks.scale import shapes
from benchmarks.scale.calls import PROJECT, Visitor, run_queued

MOST_DECISIONS = 1000  # that are made one by one on the seed
COPIED = [
    Document,
    Segmentation,
    Task,
    Annotation,
    GoldSpan,
    Conflict,
    Suggestion,
    Action,
    Decision,
]
# What a project in use has one of. The pages about each need it.
FURNITURE = [
    'POST $api/splits {"test": 0.1, "dev": 0.1}',
    'POST $api/taggers {"tagger": "frequent"}',
    'POST $api/evaluations {"split": "train"}',  # of a few documents, none may be for testing
    "POST $api/text/vocabulary",
    'POST $api/exports {"format": "jsonl"}',
    'POST $api/releases {"name": "seed", "format": "jsonl"}',
    'POST $api/bulk-changes?preview=true {"do": "relabel", "label": "L0", "to": "L1"}',
    'POST $layer/batches {"batch": {"name": "Second"}, "take": 1}',
    'PATCH $api/loop {"tagger": "frequent"}',
]


def build(shape_name: str, size: int) -> None:
    """Unless the database holds this very project from an earlier run."""
    about = f"{size} documents of the shape {shape_name}"
    if Project.objects.filter(description=about).exists():
        return
    if Project.objects.exists():
        sys.exit("The database holds something else. Name an empty one.")
    shape = shapes.SHAPES[shape_name]
    seed = min(shape.seed, size)
    if size % seed:
        sys.exit(f"The size must be a multiple of {seed}.")
    _plant(shape, seed)
    _multiply(size // seed)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would within a minute
    statistics.refresh()
    visitor = Visitor()
    last = {"text": "An import that can still be undone.", "layer": visitor.layer.name}
    visitor.send(f"POST $api/imports {json.dumps(last)}")
    run_queued()
    Project.objects.update(description=about)


@override_settings(TAGGER="hmm")  # the quickest that can check the gold
def _plant(shape: shapes.Shape, count: int) -> None:
    with TemporaryDirectory() as folder:
        shapes.write(shapes.with_work(shape, count), path := Path(folder, "seed.jsonl"))
        job = jobs.run_here(imports.new_job(project=PROJECT, paths=[path], options=ImportOptions()))
    assert job.result and not job.result["rejected"], job.error or job.result
    project = projects.find(PROJECT)
    layer = project.layers.get()
    layer.batches.update(annotators=2)
    team = [
        people.add_user(name=shapes.annotator(number), admin=number == 0)
        for number in range(shape.annotators)
    ]
    for user in team:
        people.set_role(project=project, user=user, role=Role.ANNOTATOR)
        people.new_token(user=user)  # without a way in, nobody would count on them
    # Work that is done here leaves a trail, which that from a file does not.
    trail = {"verb": "annotation:submitted", "project_id": project.id, "layer_id": layer.id}
    done = Annotation.objects.values_list("task_id", "annotator_id")
    with transaction.atomic():
        bulk.insert(Action, [trail | {"task_id": task, "by_id": by} for task, by in done])
    names = [str(number) for number in range(count) if shapes.fate(number) == "decided"]
    settled = layer.conflicts.filter(task__document__external_id__in=names).order_by("id")
    for conflict in settled[:MOST_DECISIONS]:
        answer = layer.label_set.unpack(conflict.proposal)
        decisions.decide(conflict=conflict, spans=answer, by=team[0])
    visitor = Visitor()
    for line in FURNITURE:
        visitor.send(line)
        run_queued()
    for routine in declared("annotation.domain", "ROUTINES"):
        job = routine.kind.new(layer=layer)
        job.routine = True
        jobs.run_here(job)
    run_queued()


def _multiply(times: int) -> None:
    last = {model: model.objects.aggregate(id=Max("id"))["id"] or 0 for model in COPIED}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with suppress(ProgrammingError):  # a superuser may spare the checks of foreign keys
                cursor.execute("SET session_replication_role = replica")
        for copy in range(1, times):
            with transaction.atomic():
                for model in COPIED:
                    cursor.execute(_copying(model, last, copy))
        for sql in connection.ops.sequence_reset_sql(no_style(), COPIED):
            cursor.execute(sql)


def _copying(model: type[models.Model], last: dict[type[models.Model], int], copy: int) -> str:
    """The SQL for one more copy of the seed's rows, with every id among them moved up."""
    values = {}
    for field in model._meta.concrete_fields:
        column, target = f'"{field.column}"', model if field.primary_key else field.related_model
        values[column] = f"{column} + {copy * last[target]}" if target in last else column
    if model is Document:
        values |= {name: f"{name} || '-{copy}'" for name in ('"external_id"', '"group"')}
    if model is Task:
        values['"position"'] += f" + {copy * last[Document] * GROUP_ROOM}"
    table, only = model._meta.db_table, " AND task_id IS NOT NULL" * (model is Action)
    return (
        f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(values.values())} "
        f"FROM {table} WHERE id <= {last[model]}{only} ORDER BY id"
    )
