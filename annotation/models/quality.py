from typing import Self

from django.db import models
from django.db.models import Q

from annotation.models.gold import Dealt, Decision, TaskRange
from annotation.models.layers import Layer
from annotation.models.tasks import Task


class GoldUse(models.Model):
    """What a task's gold is for among annotators. It is kept secret or shown, and never both."""

    class Use(models.TextChoices):
        CHECK = "check"
        FEEDBACK = "feedback"

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="gold_use")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="+", db_index=False)
    use = models.CharField(max_length=10, choices=Use)

    class Meta:
        indexes = [models.Index("layer", "use", name="gold_use_by_layer")]


class SuspicionQuerySet(models.QuerySet["Suspicion"]):
    def open(self) -> Self:
        return self.filter(Q(decision=None) | Q(decision__undone=True))


class Suspicion(Dealt):
    """A place where the gold may be wrong. It has no say in its task's state."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="suspicions", db_index=False)
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="suspicions")
    source = models.CharField(max_length=20)  # what found it
    spans = models.TextField()  # the gold there, packed
    suggested = models.TextField()  # packed
    score = models.FloatField()
    reason = models.TextField()
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")

    objects = SuspicionQuerySet.as_manager()

    class Meta(TaskRange.Meta):
        constraints = [
            *TaskRange.Meta.constraints,
            models.UniqueConstraint("task", "start", "end", name="one_suspicion_a_place"),
        ]
        indexes = [
            models.Index("leased_by", name="suspicion_lease", condition=Q(leased_by__isnull=False))
        ]

    @property
    def open(self) -> bool:
        return self.decision is None or self.decision.undone
