"""Making and finding layers."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from annotation.domain.actions import log
from annotation.domain.errors import Clash
from annotation.domain.names import check_path_name
from annotation.domain.setup import holding
from annotation.models import Batch, Layer, LayerChange, Project, User, prepared
from tagging.errors import InputError

MAIN_BATCH = "Main"


def of_project(project: Project) -> list[Layer]:
    layers = _layers(project)
    for layer in layers:
        layer.project = project
    return layers


@prepared.select
def _layers(project: Project) -> QuerySet[Layer]:
    return Layer.objects.filter(project=project)


def find(project: Project, name: str | None) -> Layer:
    """The named layer or, with no name, the project's only one."""
    layers = of_project(project)
    matching = [layer for layer in layers if name in (None, layer.name)]
    if len(matching) == 1:
        return matching[0]
    if not layers:
        raise InputError(f"“{project.name}” has no layer yet. Import some documents first.")
    problem = f"has no layer “{name}”" if name else "has several layers, so name one"
    raise InputError(f"“{project.name}” {problem}: {', '.join(each.name for each in layers)}.")


@transaction.atomic
def create(
    *,
    project: Project,
    name: str,
    kind: str = Layer.Kind.SPANS,
    annotators: int = 1,
    by: User | None = None,
) -> Layer:
    check_path_name("layer", name, longest=60)
    try:
        layer = Layer.objects.create(project=project, name=name, kind=kind)
    except IntegrityError:
        raise Clash(f"“{project.name}” already has a layer “{name}”.") from None
    Batch.objects.create(layer=layer, name=MAIN_BATCH, annotators=annotators)
    log("layer:created", by=by, layer=layer)
    return layer


def usual_name(kind: str) -> str:
    return "pos" if kind == Layer.Kind.TOKENS else "entities"


def main_batch(layer: Layer) -> Batch:
    """Where new tasks go."""
    return layer.batches.earliest("id")


def next_version(layer: Layer) -> int:
    """Begin a new version of the labels, rules and guidelines. Call it inside a transaction."""
    Layer.objects.filter(id=layer.id).update(version=F("version") + 1)
    holding.read_again(layer)
    return layer.version


def announce(layer: Layer, verb: str, note: str, *, by: User | None, **data: Any) -> None:
    """Log what the present version changed, and tell the annotators in `note`."""
    LayerChange.objects.create(layer=layer, version=layer.version, note=note, by=by)
    log(verb, by=by, layer=layer, version=layer.version, **data)
    layer.forget_labels()


def lock(layer: Layer) -> None:
    """Make other writers of the layer's labels and rules wait, and read its labels afresh."""
    Layer.objects.select_for_update(no_key=True).get(id=layer.id)
    holding.read_again(layer)
