from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac


class User(AbstractBaseUser):
    """Someone whose work is kept. Those who arrive in a file have no login until given one."""

    username = models.CharField("name", max_length=150, unique=True)
    is_admin = models.BooleanField(default=False)  # of the installation, and so of every project
    is_active = models.BooleanField(default=True)
    deactivations = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"

    def get_session_auth_hash(self) -> str:
        """A login ends with a new password, and a deactivation ends it for good."""
        state = f"{self.deactivations} {self.password}"
        return salted_hmac("goldspan.session", state, algorithm="sha256").hexdigest()


class ApiToken(models.Model):
    """Only the hash is stored, so a copy of the database lets nobody in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True)
    created = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """Who a user is at an OpenID Connect provider. Names there can change; the subject cannot."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint("issuer", "subject", name="one_user_an_identity")]


class Link(models.Model):
    """A way in that works once and expires. As with a token, only its hash is stored."""

    class Kind(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        INVITATION = "invitation"
        RESET = "reset"

    kind = models.CharField(max_length=12, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # None: a command
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="resets")
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(null=True)  # a Role in the project
    note = models.CharField(max_length=100, blank=True)  # whom it is meant for
    expires = models.DateTimeField()


class LoginAttempt(models.Model):
    """A password that was tried lately, and has not proved right."""

    # A keyed hash of the name and the browser: what is typed as a name may be a password.
    key = models.CharField(max_length=64, db_index=True)
    time = models.DateTimeField(default=timezone.now, db_index=True)
