from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models.layers import Label, Layer
from annotation.models.people import User
from annotation.models.tasks import Task
from tagging.gold import Basis, Kind

PHRASE_LENGTH = 200


class TaskRange(models.Model):
    """A range of a task's text, in code points."""

    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="%(class)s_is_not_empty")
        ]


class Dealt(TaskRange):
    """A place that is put to one adjudicator at a time."""

    signature = models.CharField(max_length=16)  # equal for the same phrase and readings
    leased_by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    leased_until = models.DateTimeField(null=True)
    postponed = models.DateTimeField(null=True)  # when someone last left it for later

    class Meta(TaskRange.Meta):
        abstract = True


class Conflict(Dealt):
    """A cluster of overlapping spans that annotators disagree on. It keeps its id as it changes."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="conflicts")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="conflicts", db_index=False)
    open = models.BooleanField(default=True)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])
    phrase = models.CharField(max_length=PHRASE_LENGTH)
    readings = models.TextField()  # JSON: [[packed spans, [annotator ids]]], most chosen first
    proposal = models.TextField()  # packed
    confidence = models.FloatField()
    priority = models.FloatField()  # the least certain is lowest
    labels = models.TextField()  # the ids of the readings' labels, each between spaces

    class Meta(TaskRange.Meta):
        indexes = [
            models.Index("layer", "task", "start", name="conflict_order", condition=Q(open=True)),
            models.Index("layer", "priority", "id", name="conflict_doubt", condition=Q(open=True)),
            models.Index("layer", "signature", name="conflict_alike", condition=Q(open=True)),
            models.Index("layer", "phrase", "id", name="conflict_before", condition=Q(open=False)),
            models.Index("leased_by", name="conflict_lease", condition=Q(leased_by__isnull=False)),
        ]


class Outlook(models.Model):
    """How fresh a layer's proposals are, and how far they can be trusted."""

    layer = models.OneToOneField(Layer, models.CASCADE, primary_key=True, related_name="+")
    # The last action known to the newest refresh that has begun writing, and to one that is done.
    begun = models.BigIntegerField(default=0)
    seen = models.BigIntegerField(default=0)
    taught = models.PositiveIntegerField(default=0)  # decisions that they learned from
    checked = models.BooleanField(default=False)  # enough decisions have tested the confidence
    expected_wrong = models.FloatField(null=True)


class Decision(TaskRange):
    """A stored `tagging.records.Ruling`. It has its own range, so it outlives its conflict."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="decisions")
    conflict = models.ForeignKey(Conflict, models.SET_NULL, null=True, related_name="decisions")
    # Decisions made in one step share an action, and are undone together.
    action = models.ForeignKey("Action", models.PROTECT, null=True, related_name="decisions")
    spans = models.TextField()  # packed, as are the next two
    weighed = models.TextField(default="[]")
    spared = models.TextField(default="[]")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="decisions")
    reason = models.TextField(blank=True)
    bulk = models.BooleanField(default=False)
    undone = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)


class GoldSpan(TaskRange):
    """Derived by `gold.refresh`, and kept as rows so that gold can be searched."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="gold")
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="gold")
    unknown = models.BooleanField(default=False)
    details = models.TextField(blank=True)  # JSON: its value, attributes and so on
    phrase = models.CharField(max_length=PHRASE_LENGTH)
    basis = models.CharField(max_length=10, choices=[(each.value, each.value) for each in Basis])

    class Meta(TaskRange.Meta):
        constraints = [
            *TaskRange.Meta.constraints,
            models.CheckConstraint(
                condition=Q(label__isnull=False) | Q(unknown=True), name="gold_is_labelled"
            ),
        ]
        indexes = [models.Index("task", name="gold_unknown", condition=Q(unknown=True))]
