from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class User(AbstractBaseUser):
    """Someone whose work is kept. Those who arrive in a file have no login until given one."""

    username = models.CharField("name", max_length=150, unique=True)
    is_admin = models.BooleanField(default=False)  # of the installation, and so of every project
    is_active = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"


class ApiToken(models.Model):
    """Only the hash is stored, so a copy of the database lets nobody in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True)
    created = models.DateTimeField(default=timezone.now)
