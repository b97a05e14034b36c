"""Django's sessions and its backend for users, with the two queries of every request prepared."""

from datetime import datetime

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import User, prepared


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        for session in _unexpired(self.session_key, timezone.now()):
            return session
        self._session_key = None
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active(user_id)), None)


@prepared.select
def _unexpired(key: str | None, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


@prepared.select
def _active(pk: int) -> QuerySet[User]:
    return User.objects.filter(id=pk, is_active=True)
