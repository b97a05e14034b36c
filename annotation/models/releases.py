from django.db import models
from django.utils import timezone

from annotation.models.layers import Layer
from annotation.models.people import User


class Release(models.Model):
    """A frozen export with its manifest."""

    layer = models.ForeignKey(Layer, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=100)
    manifest = models.JSONField(default=dict)
    checksum = models.CharField(max_length=64, blank=True)  # SHA-256 of its archive
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("layer", "name", name="one_release_a_name")]
