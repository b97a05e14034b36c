from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models.documents import Document
from annotation.models.layers import Layer
from annotation.models.people import User
from annotation.models.tokenizations import Tokenization


class Batch(models.Model):
    """Tasks that are handed out alike: to how many people, to whom, and how soon."""

    class Order(models.TextChoices):
        AUTO = "auto", "As imported, then random once a tagger suggests"
        IMPORT = "import", "As imported"
        RANDOM = "random", "Random"
        UNCERTAIN = "uncertain", "Where the tagger is least sure"

    layer = models.ForeignKey(Layer, models.PROTECT, related_name="batches")
    name = models.CharField(max_length=100)
    people = models.ManyToManyField(User, blank=True, related_name="+")  # nobody means everybody
    priority = models.IntegerField(default=0)  # the highest is served first
    paused = models.BooleanField(default=False)
    annotators = models.PositiveSmallIntegerField(default=1)
    doubled_share = models.FloatField(default=0)  # of tasks, which get one annotator more
    review_share = models.FloatField(default=0)  # of tasks, which an adjudicator must read
    suggestions = models.BooleanField(default=True)
    order = models.CharField(max_length=10, choices=Order, default=Order.AUTO)

    class Meta:
        ordering = ["-priority", "id"]
        constraints = [models.UniqueConstraint("layer", "name", name="one_batch_a_name")]


class TaskQuerySet(models.QuerySet["Task"]):
    def finished(self) -> Self:
        return self.filter(state=Task.State.DONE)

    def queued(self) -> Self:
        """Those with a free place, in the order in which their batch hands them out."""
        return self.filter(places__gt=0).order_by("position", "id")


class Task(models.Model):
    """A document in a layer. `gold.refresh` alone sets its state and counters."""

    class State(models.TextChoices):
        OPEN = "open"  # waits for annotators
        DISPUTED = "disputed"
        REVIEW = "review"
        DONE = "done"

    document = models.ForeignKey(Document, models.PROTECT, related_name="tasks")
    layer = models.ForeignKey(Layer, models.PROTECT, related_name="tasks", db_index=False)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="tasks", db_index=False)
    position = models.BigIntegerField()  # in its batch's queue
    wanted = models.PositiveSmallIntegerField(default=1)
    review = models.BooleanField(default=False)  # an adjudicator has yet to read it
    flagged = models.BooleanField(default=False)  # an annotator's note or comment is unread
    imported = models.TextField(blank=True)  # gold from a file, packed
    # The version of the layer that the task was imported, or last rechecked, under.
    base_version = models.PositiveIntegerField(default=0)
    unasked = models.TextField(blank=True)  # ids of labels that its file says nothing about
    # A token layer's task keeps the tokens that it was annotated on; None follows the project.
    tokenization = models.ForeignKey(
        Tokenization, models.PROTECT, null=True, related_name="+", db_index=False
    )

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    places = models.PositiveSmallIntegerField(default=1)  # for further annotators
    submitted = models.PositiveSmallIntegerField(default=0)
    open_conflicts = models.PositiveIntegerField(default=0)

    objects = TaskQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("layer", "document", name="one_task_a_layer"),
            models.CheckConstraint(condition=Q(wanted__gt=0), name="task_wants_someone"),
        ]
        indexes = [
            models.Index("batch", "position", "id", name="task_queue", condition=Q(places__gt=0)),
            models.Index("layer", "state", "batch", name="task_state"),
            models.Index("layer", "id", name="task_flagged", condition=Q(flagged=True)),
        ]


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def counted(self) -> Self:
        """Those that gold and agreement follow from."""
        return self.filter(state=Annotation.State.SUBMITTED, hidden_check=False)


class Annotation(models.Model):
    """One person's work on a task."""

    class State(models.TextChoices):
        DRAFT = "draft"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"

    task = models.ForeignKey(Task, models.PROTECT, related_name="annotations", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="annotations", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    spans = models.TextField(default="[]")  # packed
    dismissed = models.TextField(default="[]")  # the suggestions that were rejected, packed
    revision = models.PositiveIntegerField(default=0)
    leased_until = models.DateTimeField(null=True)  # set while a draft holds one of the places
    seconds = models.FloatField(default=0)
    note = models.TextField(blank=True)  # a flag for the adjudicator, or why it was skipped
    returned = models.TextField(blank=True)  # why an adjudicator sent it back
    version = models.PositiveIntegerField()  # of the layer, when the work was done
    # Submitted work that is back in its annotator's queue: the version to read it again under.
    recheck = models.PositiveIntegerField(default=0)
    suggested = models.BooleanField(default=False)  # it was served with suggestions
    imported = models.BooleanField(default=False)
    unasked = models.TextField(blank=True)  # ids of labels that its file says nothing about
    hidden_check = models.BooleanField(default=False)  # never counts for gold or for places
    submitted_at = models.DateTimeField(null=True)
    updated = models.DateTimeField(default=timezone.now)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("task", "annotator", name="one_annotation_a_person"),
            models.CheckConstraint(
                condition=Q(leased_until=None) | Q(state="draft"), name="only_drafts_hold_leases"
            ),
        ]
        indexes = [
            models.Index("annotator", "state", "submitted_at", name="annotation_by_person"),
            models.Index(
                "annotator", Coalesce("submitted_at", "updated"), "id", name="annotation_history"
            ),
            models.Index(
                fields=["annotator", "-seconds", "id"],
                name="annotation_slowest",
                condition=Q(state="submitted", seconds__gt=0),
            ),
            models.Index("annotator", "id", name="annotation_recheck", condition=Q(recheck__gt=0)),
            models.Index(
                "leased_until", name="annotation_lease", condition=Q(leased_until__isnull=False)
            ),
        ]
