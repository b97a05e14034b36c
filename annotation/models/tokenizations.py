"""Versioned views of a document's text. None of them ever moves a span."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from tagging.text.segmentation import Segmenter


class Normalization(models.Model):
    """What is done to a text before it is tokenized. Immutable."""

    steps = models.JSONField(default=list)
    unicode_version = models.CharField(max_length=20)


class Tokenization(models.Model):
    """How a text is cut into tokens and sentences. Immutable: any change is a new row."""

    # None only for the moment between making a project's first tokenization and the project.
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="tokenizations")
    normalization = models.ForeignKey(Normalization, models.PROTECT, related_name="+")
    tokenizer = models.CharField(max_length=40)
    settings = models.JSONField(default=dict)
    libraries = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.normalization.steps, self.tokenizer, self.settings)


class Segmentation(models.Model):
    """A tokenization's output for one document, stored so that no upgrade can change it."""

    document = models.ForeignKey("Document", models.CASCADE, db_index=False)
    tokenization = models.ForeignKey(Tokenization, models.PROTECT, db_index=False)
    segments = models.TextField()  # tagging.text.segmentation.Segments, as JSON
    edited = models.BooleanField(default=False)  # an admin split or joined something

    class Meta:
        constraints = [
            models.UniqueConstraint("document", "tokenization", name="one_segmentation_a_version")
        ]


class Vocabulary(models.Model):
    """A byte-pair vocabulary learned from a project's text."""

    project = models.OneToOneField("Project", models.CASCADE, related_name="vocabulary")
    serialized = models.TextField()  # a Hugging Face tokenizer.json
    documents = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
