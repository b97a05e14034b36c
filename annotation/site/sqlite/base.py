"""Django's SQLite backend, with one file lock around every write.

Writers then queue in the kernel instead of polling, so a save is never starved by an import. The
lock also keeps one process from checkpointing as another writes, which SQLite before 3.51.3 can
get wrong in WAL mode.
"""

import fcntl
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _lock: IO[str] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._lock_writes)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            with self._locked():
                connection.execute("PRAGMA journal_mode=WAL")
        return connection

    def rewrite(self, then: Callable[[], object]) -> None:
        """Leave no trace of deleted rows in the file or its log. `then` is the next write."""
        with self._locked(), self.cursor() as cursor:
            cursor.execute("VACUUM")
            then()
        while not self._empty_log():  # an earlier reader, such as a backup, still needs it
            time.sleep(0.5)

    def _empty_log(self) -> bool:
        with self._locked(), closing(sqlite3.connect(self.settings_dict["NAME"], 0.2)) as brief:
            return not brief.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _lock_writes(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._lock or sql.lstrip("( \n").startswith(("SELECT", "PRAGMA")):
            return execute(sql, *rest)
        self._acquire()
        try:
            return execute(sql, *rest)
        finally:
            self._release_unless_writing()

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._release_unless_writing()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._release_unless_writing()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._release()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._acquire()
        try:
            yield
        finally:
            self._release()

    def _acquire(self) -> None:
        lock = Path(f"{self.settings_dict['NAME']}.lock").open("w")  # noqa: SIM115
        fcntl.flock(lock, fcntl.LOCK_EX)
        self._lock = lock

    def _release(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def _release_unless_writing(self) -> None:
        if not (self.connection and self.connection.in_transaction):
            self._release()
