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
    labels = models.JSONField(default=dict)  # the id behind each name, which outlasts a rename
    data = models.JSONField(default=dict)  # what it learned from
    contract = models.JSONField(default=dict)  # as in a release's manifest
    scores = models.JSONField(default=dict)  # on held-out gold, when it was trained
    note = models.TextField(blank=True)  # such as why the loop did not put it in use
    automatic = models.BooleanField(default=False)  # the loop trained it
    chosen = models.BooleanField(default=False)  # a person has put it in use
    in_use = models.BooleanField(default=False)
    kept = models.BooleanField(default=False)  # its files are there
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint("layer", "name", name="one_tagger_a_name"),
            models.UniqueConstraint(
                "layer", condition=models.Q(in_use=True), name="one_tagger_in_use"
            ),
        ]


class Loop(models.Model):
    """Whether a layer's tagger learns and pre-tags by itself. With no row, it does."""

    layer = models.OneToOneField(Layer, models.CASCADE, related_name="+")
    on = models.BooleanField(default=True)
    tagger = models.CharField(max_length=20, blank=True)  # empty follows the one in use


class Suggestion(models.Model):
    """What one tagger makes of one task. A task is served with its newest."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="suggestions", db_index=False)
    tagger = models.ForeignKey(TaggerVersion, models.CASCADE, related_name="suggestions")
    spans = models.TextField()  # packed
    basis = models.CharField(max_length=40, blank=True)  # the rules and tokens that they obey

    class Meta:
        constraints = [models.UniqueConstraint("task", "tagger", name="one_suggestion_a_tagger")]
