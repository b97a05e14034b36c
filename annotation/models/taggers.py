from django.db import models
from django.utils import timezone

from annotation.models.layers import Layer
from annotation.models.tasks import Task
from annotation.models.tokenizations import Tokenization


class TaggerVersion(models.Model):
    """A trained tagger, or the source of some imported predictions."""

    IMPORTED = "imported"

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="taggers")
    name = models.CharField(max_length=150)  # such as "crf-3"
    tagger = models.CharField(max_length=20)  # a name in tagging.taggers.TAGGERS, or IMPORTED
    tokenization = models.ForeignKey(Tokenization, models.PROTECT, null=True, related_name="+")
    settings = models.JSONField(default=dict)
    data = models.JSONField(default=dict)  # what it learned from
    scores = models.JSONField(default=dict)
    in_use = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint("layer", "name", name="one_tagger_a_name"),
            models.UniqueConstraint(
                "layer", condition=models.Q(in_use=True), name="one_tagger_in_use"
            ),
        ]


class Suggestion(models.Model):
    """What one tagger makes of one task. A task is served with its newest."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="suggestions", db_index=False)
    tagger = models.ForeignKey(TaggerVersion, models.CASCADE, related_name="suggestions")
    spans = models.TextField()  # packed

    class Meta:
        constraints = [models.UniqueConstraint("task", "tagger", name="one_suggestion_a_tagger")]
