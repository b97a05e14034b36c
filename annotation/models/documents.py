from django.db import models
from django.utils import timezone

from annotation.models.people import User
from annotation.models.projects import Project


class Document(models.Model):
    """A text, stored exactly as it was given and never changed."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="documents", db_index=False)
    # The id that it came with or, without one, a hash of its split, text and occurrence.
    external_id = models.CharField(max_length=300)
    text = models.TextField()
    group = models.CharField(max_length=255, blank=True)  # a claim, a patient
    time = models.CharField(max_length=40, blank=True)  # of the event, in ISO 8601
    split = models.CharField(max_length=10, blank=True)
    # JSON, kept as text because PostgreSQL's JSON type would reorder the keys.
    meta = models.TextField(default="{}")
    supplied = models.TextField(blank=True)  # the tokens and sentences that it came with, as JSON
    source = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="documents")
    predecessor = models.ForeignKey("self", models.SET_NULL, null=True, related_name="successors")

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "external_id", name="one_document_an_id"),
            models.CheckConstraint(condition=~models.Q(text=""), name="document_has_text"),
        ]
        indexes = [
            models.Index("project", "group", name="document_group", condition=~models.Q(group="")),
            # With the project first, planners would take it for any lookup in a project.
            models.Index("split", "project", name="document_split"),
        ]


class Addition(models.Model):
    """What an import added to a document that was there before it, so that it can be undone."""

    job = models.ForeignKey("Job", models.CASCADE, related_name="additions")
    task = models.ForeignKey("Task", models.CASCADE, related_name="additions")
    made_task = models.BooleanField()
    annotators = models.TextField(blank=True)  # the ids of those whose annotations it brought
    decisions = models.BooleanField()
    before_gold = models.TextField(blank=True)  # JSON: the task's columns that its gold replaced
    before_meta = models.TextField(blank=True)  # the document's metadata, if it added to that


class Splitting(models.Model):
    """How a project was last split, with the `tagging.splits.Edges` that place later documents."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    options = models.JSONField(null=True)  # None where the splits came with the files
    dev_from = models.FloatField(null=True)  # these three are None if there is no test set
    held_from = models.FloatField(null=True)
    by_time = models.BooleanField(null=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
