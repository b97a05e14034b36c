from django.db import models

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
            models.Index("project", "group", name="document_group", condition=~models.Q(group=""))
        ]
