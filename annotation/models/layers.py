from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property  # in Python 3.11, functools' blocks threads

from annotation.models import prepared
from annotation.models.packing import LabelSet
from annotation.models.people import User
from annotation.models.projects import Project
from tagging.errors import InputError
from tagging.rules import Rules


class Layer(models.Model):
    """One kind of annotation on a project's documents, with its labels and rules."""

    class Kind(models.TextChoices):
        SPANS = "spans"
        TOKENS = "tokens"  # one tag a token, each stored as a one-token span

    project = models.ForeignKey(Project, models.PROTECT, related_name="layers")
    name = models.CharField(max_length=60)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.SPANS)
    version = models.PositiveIntegerField(default=1)  # of its labels, rules and guidelines
    overlap = models.BooleanField(default=False)
    merge_adjacent = models.BooleanField(default=False)
    edge_punctuation = models.BooleanField(default=True)
    snap = models.BooleanField(default=False)
    blind_share = models.FloatField(default=0.1)  # of tasks, served without suggestions
    # One task in so many is a hidden check. 0 means that none is.
    check_one_in = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("project", "name", name="one_layer_a_name"),
            models.CheckConstraint(
                condition=~models.Q(kind="tokens", overlap=True), name="token_layers_are_flat"
            ),
        ]

    @property
    def token_tags(self) -> bool:
        return self.kind == self.Kind.TOKENS

    @property
    def rules(self) -> Rules:
        if self.token_tags:
            return Rules(one_token=True)
        return Rules(self.overlap, self.merge_adjacent, self.edge_punctuation, self.snap)

    @cached_property
    def label_set(self) -> LabelSet:
        """Read once for this object. Whoever changes a label calls `forget_labels`."""
        labels = _labels_of(self)
        for label in labels:
            label.layer = self
        return LabelSet(labels)

    def label_named(self, name: str) -> "Label":
        """The label that has this name, or had it before a rename or a merge."""
        label = self.label_set.by_name.get(name)
        if label is None:
            raise InputError(f"“{self.name}” has no label “{name}”.")
        return label

    def forget_labels(self) -> None:
        self.__dict__.pop("label_set", None)


class Label(models.Model):
    """It is retired, renamed or merged. Only undoing its import deletes one, if it is unused."""

    class ValueKind(models.TextChoices):
        DATE = "date"
        NUMBER = "number"
        TEXT = "text"
        CHOICE = "choice"

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=100)
    key = models.CharField(max_length=1, blank=True)
    former_key = models.CharField(max_length=1, blank=True)  # before it was retired or merged
    color = models.PositiveSmallIntegerField(default=0)
    group = models.CharField(max_length=60, blank=True)  # such as "open class"
    description = models.TextField(blank=True)
    examples = models.JSONField(default=list, blank=True)
    value_kind = models.CharField(max_length=10, choices=ValueKind, blank=True)
    choices = models.JSONField(default=list, blank=True)
    attributes = models.JSONField(default=list, blank=True)  # [{name, kind, choices, default}]
    # Work done under an earlier version of the layer says nothing about this label.
    since = models.PositiveIntegerField(default=0)
    gaps = models.JSONField(default=list, blank=True)  # [from, to) versions: it was retired then
    imported = models.BooleanField(default=False)  # imported work is complete for such labels
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("layer", "name", name="one_label_a_name"),
            models.UniqueConstraint(
                "layer", "key", condition=~models.Q(key=""), name="one_label_a_key"
            ),
        ]

    def missing_from(self, version: int) -> bool:
        """Whether it could not be marked under that version. Version 0 stands for "never"."""
        return version < self.since or any(
            not version or start <= version < end for start, end in self.gaps
        )


@prepared.select
def _labels_of(layer: Layer) -> models.QuerySet[Label]:
    return Label.objects.filter(layer=layer)


class LayerChange(models.Model):
    """What a version of a layer changed, in words for its annotators."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="changes")
    version = models.PositiveIntegerField()
    note = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)


class Guideline(models.Model):
    """A layer's guidelines in Markdown, as they stood from one version of the layer on."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("layer", "version", name="one_guideline_a_version")]
