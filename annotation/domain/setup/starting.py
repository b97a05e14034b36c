"""Starting a project or a layer that is ready to annotate."""

from typing import Annotated, Literal

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.domain.actions import log
from annotation.domain.annotating import tasks
from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.setup import label_fields, labels, layers, projects
from annotation.domain.setup.label_fields import LabelFields
from annotation.domain.walking import chosen_ids
from annotation.models import Job, Layer, Project, Role, Task, User, bulk
from annotation.models.snapshot import snapshot
from tagging import limits


class LayerPlan(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A new layer. Its kind follows from its preset, and its name from its kind."""

    name: str = ""
    kind: Literal["spans", "tokens"] | None = None
    preset: str = ""
    labels: list[LabelFields] = []
    annotators: Annotated[int, msgspec.Meta(ge=1, le=limits.ANNOTATORS_WANTED)] = 1


@transaction.atomic
def start_project(*, name: str, description: str = "", plan: LayerPlan, by: User) -> Layer:
    """A project with its first layer, and its maker as its admin."""
    project = projects.create(name=name, description=description, by=by)
    people.set_role(project=project, user=by, role=Role.ADMIN, by=by)
    return _make_layer(project, plan, by)


def add_layer(*, project: Project, plan: LayerPlan, by: User) -> tuple[Layer, Job]:
    """A further layer, and the job that gives it the project's documents."""
    with jobs.change_and_jobs() as then:
        layer = _make_layer(project, plan, by)
        return layer, then(make_tasks.new(layer=layer, by=by))


def take_documents(*, layer: Layer, by: User) -> Job:
    return jobs.carry_out(make_tasks.new(layer=layer, by=by))


def count_outside(layer: Layer) -> int:
    """The project's documents that the layer lacks, because they were imported to another."""
    with snapshot():
        return layer.project.documents.count() - layer.tasks.count()


@jobs.job("Adding the documents")
def make_tasks(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer = jobs.layer_of(job)
    done = 0
    outside = layer.project.documents.filter(~Exists(layer.tasks.filter(document=OuterRef("id"))))
    for ids in chosen_ids(outside, progress, size=2000):
        with transaction.atomic():
            projects.lock(layer.project)
            batch = layers.main_batch(layer)
            bulk.insert(Task, [tasks.task_row(batch, pk) for pk in ids], skip_known=True)
            log("documents:imported", by=job.by, layer=layer, job=job.id, count=len(ids))
        done += len(ids)
    return {"documents": done}


def _make_layer(project: Project, plan: LayerPlan, by: User) -> Layer:
    kind = plan.kind or (label_fields.preset(plan.preset).kind if plan.preset else Layer.Kind.SPANS)
    new = [*label_fields.of_preset(plan.preset, kind), *plan.labels]
    name = plan.name or layers.usual_name(kind)
    layer = layers.create(project=project, name=name, kind=kind, annotators=plan.annotators, by=by)
    labels.add(layer=layer, new=new, by=by)
    return layer
