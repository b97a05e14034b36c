"""Django's PostgreSQL backend, with a cursor of its own for each of the prepared queries."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class KeptCursor(psycopg.Cursor[Any]):
    """The server keeps a plan only if it binds the values, and psycopg its adapters by cursor."""

    def close(self) -> None:
        """Let go of the rows, and stay open."""
        if self.pgresult:
            self.pgresult.clear()


class DatabaseWrapper(base.DatabaseWrapper):
    def connect(self) -> None:
        self._kept: dict[str, KeptCursor] = {}
        super().connect()

    def cursor_for(self, sql: str) -> Any:
        self.close_if_health_check_failed()
        self.ensure_connection()
        if sql not in self._kept:
            self._kept[sql] = KeptCursor(self.connection)
        return self._prepare_cursor(self._kept[sql])  # type: ignore[attr-defined]
