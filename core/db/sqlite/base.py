"""Django's SQLite backend, with the writers of one process taking turns.

Left to itself, SQLite makes a waiting writer sleep and poll. And before 3.51.3, writers that race
a checkpoint can, rarely, corrupt the file.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_turn = threading.Lock()
_WRITES = ("INSERT", "UPDATE", "DELETE", "BEGIN IMMEDIATE", "VACUUM", "PRAGMA wal_checkpoint")


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *more: Any) -> Any:
        if self._has_turn or not sql.startswith(_WRITES):
            return execute(sql, *more)
        if not _turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._has_turn = True
        with self._passing_on():
            return execute(sql, *more)

    @contextmanager
    def _passing_on(self) -> Iterator[None]:
        """Afterwards give up the turn, unless a transaction is still open."""
        try:
            yield
        finally:
            if self._has_turn and not (self.connection and self.connection.in_transaction):
                self._has_turn = False
                _turn.release()

    def commit(self) -> None:
        with self._passing_on():
            super().commit()

    def rollback(self) -> None:
        with self._passing_on():
            super().rollback()

    def close(self) -> None:
        if self._has_turn:  # a closed connection could no longer say that its transaction is over
            with self._passing_on():
                self.connection.rollback()
        super().close()
