from django.db import models
from django.utils import timezone

from annotation.models.layers import Layer
from annotation.models.people import User
from annotation.models.projects import Project
from annotation.models.tasks import Task


class Action(models.Model):
    """The append-only log behind history, undo and audit. It holds offsets, never a text."""

    verb = models.CharField(max_length=40)  # noun:verb, such as "conflict:decided"
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="actions")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="actions")
    layer = models.ForeignKey(
        Layer, models.CASCADE, null=True, related_name="actions", db_index=False
    )
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="actions")
    data = models.JSONField(default=dict)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index("layer", "id", name="action_by_layer")]
