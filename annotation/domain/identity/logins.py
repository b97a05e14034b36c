"""Throttling guessed passwords without locking anyone out.

Wrong passwords are counted for a name, never for an address, so an office behind one address is
never locked. A browser that has signed in under the name before has a count of its own, so a
stranger's guesses do not stop its owner. Every count runs out by itself.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth import authenticate
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.domain.errors import TooMany
from annotation.models import LoginAttempt, User
from tagging.errors import InputError

MOST_GUESSES = 10
WINDOW = timedelta(minutes=15)


def check(*, name: str, password: str, browser: str = "") -> User:
    """The user with this name and password. `browser` names one that they have used before."""
    with attempt(name, browser=browser):
        user = authenticate(username=name, password=password)
        if not isinstance(user, User):
            raise InputError("That name and password do not match.")
    return user


@contextmanager
def attempt(name: str, *, browser: str) -> Iterator[None]:
    """Count a guess, unless the block ends well. Counting first holds guesses sent together."""
    key = salted_hmac("goldspan.login", f"{browser}\n{name}", algorithm="sha256").hexdigest()
    now = timezone.now()
    LoginAttempt.objects.filter(time__lt=now - WINDOW).delete()
    this = LoginAttempt.objects.create(key=key, time=now)
    lately = LoginAttempt.objects.filter(key=key)
    times = list(lately.order_by("time").values_list("time", flat=True))
    if len(times) > MOST_GUESSES:
        this.delete()  # a refusal does not lengthen the wait
        minutes = math.ceil((times[0] + WINDOW - now) / timedelta(minutes=1))
        raise TooMany(
            f"There have been too many wrong passwords for this name. Try again in {minutes} min, "
            "use a browser that you have signed in with before, or ask an admin for a reset link."
        )
    yield
    lately.delete()
