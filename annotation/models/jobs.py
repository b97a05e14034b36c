from django.db import models
from django.utils import timezone

from annotation.models.layers import Layer
from annotation.models.people import User
from annotation.models.projects import Project


class Job(models.Model):
    """Background work. This row is the source of truth: Celery only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        DEFAULT = "default"
        TAGGERS = "taggers"

    ACTIVE = (State.QUEUED, State.RUNNING)
    ENDED_SHORT = (State.FAILED, State.CANCELLED)

    kind = models.CharField(max_length=100)  # its function, as "module.name" in annotation.domain
    title = models.CharField(max_length=100)
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.DEFAULT)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    layer = models.ForeignKey(Layer, models.CASCADE, null=True, related_name="jobs")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    params = models.JSONField(default=dict)
    # A routine keeps something fresh. It has one row a layer, whose result is the latest.
    routine = models.BooleanField(default=False)
    seen = models.BigIntegerField(default=0)  # the last action that a routine has run after

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)  # 0 to 1
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    sent = models.DateTimeField(null=True)  # to the broker
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "layer", "kind", condition=models.Q(routine=True), name="one_routine_a_layer"
            )
        ]
        indexes = [models.Index("state", "queue", name="job_state")]

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
