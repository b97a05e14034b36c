"""Failures that are the machine's and will pass: a database that is away, and a full disk."""

import errno
from typing import NamedTuple

from django.db import InterfaceError, OperationalError

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


class Outage(NamedTuple):
    status: int
    words: str


FULL = Outage(507, "The server's disk is full or cannot be written to. All that was saved is safe.")
AWAY = Outage(503, "The database is not answering just now. All that was saved is safe.")


def code_of(error: BaseException) -> str:
    """The system's or the database's name for an error, which quotes nothing."""
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0, "")
    cause = error.__cause__
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")


def behind(error: BaseException | None) -> Outage | None:
    """The outage that an error comes of, if any. Cleaning up after one can raise another."""
    if error is None:
        return None
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return FULL
    if isinstance(error, OperationalError | InterfaceError):
        code = code_of(error)
        if code.startswith(("53100", "SQLITE_FULL", "SQLITE_IOERR")):
            return FULL
        if not code.startswith(("54", "SQLITE_ERROR")):  # those are faults of the query
            return AWAY
    return behind(error.__context__)
