from django.db import models
from django.utils import timezone

from annotation.models.jobs import Job
from annotation.models.projects import Project


class Webhook(models.Model):
    """An address that is told when a project's jobs end."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=100)
    created = models.DateTimeField(default=timezone.now)


class Delivery(models.Model):
    """One message to one webhook, and how sending it has gone."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    job = models.ForeignKey(Job, models.CASCADE, related_name="deliveries")
    finished = models.DateTimeField()  # the job's: one that is run again is announced again
    message = models.JSONField()
    attempts = models.PositiveSmallIntegerField(default=0)
    due = models.DateTimeField(null=True, db_index=True)  # None once delivered or given up
    delivered = models.BooleanField(default=False)
    outcome = models.CharField(max_length=100, blank=True)  # of the latest attempt

    class Meta:
        constraints = [
            models.UniqueConstraint("webhook", "job", "finished", name="one_delivery_an_ending")
        ]
