"""The action log."""

from typing import Any

from django.db.models import QuerySet

from annotation.models import Action, Layer, Project, User, prepared

# A draft changes nothing that anyone else sees, so it wakes no routine.
PRIVATE = "draft:"


def log(
    verb: str,
    *,
    by: User | None,
    project: Project | None = None,
    layer: Layer | None = None,
    task_id: int | None = None,
    **data: Any,
) -> Action:
    """Record what happened. An action that names a layer makes that layer's routines due."""
    project_id = layer.project_id if layer else project.id if project else None
    return prepared.create(
        Action(verb=verb, by=by, project_id=project_id, layer=layer, task_id=task_id, data=data)
    )


def changes(layer: Layer) -> QuerySet[Action]:
    """The actions that changed the layer for everyone."""
    return layer.actions.exclude(verb__startswith=PRIVATE)


def last_change(layer: Layer) -> int:
    return changes(layer).order_by("-id").values_list("id", flat=True).first() or 0
