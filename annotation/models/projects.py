from typing import Self

from django.db import models
from django.utils import timezone

from annotation.models.people import User


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = 1, "annotator"
    ADJUDICATOR = 2, "adjudicator"
    ADMIN = 3, "admin"


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible_to(self, user: User) -> Self:
        return self.all() if user.is_admin else self.filter(memberships__user=user)


class Project(models.Model):
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    simulated = models.BooleanField(default=False)  # its annotators are not people
    day_first = models.BooleanField(null=True)  # how 03/04 reads; None if nobody has said
    tokenization = models.ForeignKey("Tokenization", models.RESTRICT, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    objects = ProjectQuerySet.as_manager()


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("project", "user", name="one_role_a_project")]
