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

_write_lock = threading.Lock()
_WRITES = ("INSERT", "UPDATE", "DELETE", "BEGIN IMMEDIATE", "VACUUM", "PRAGMA wal_checkpoint")


class DatabaseWrapper(base.DatabaseWrapper):
    _has_lock = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._execute_locked)

    def _execute_locked(self, execute: Callable[..., Any], sql: str, *more: Any) -> Any:
        if self._has_lock or not sql.startswith(_WRITES):
            return execute(sql, *more)
        if not _write_lock.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._has_lock = True
        with self._releasing_lock():
            return execute(sql, *more)

    @contextmanager
    def _releasing_lock(self) -> Iterator[None]:
        """Release the write lock afterwards, unless a transaction is still open."""
        try:
            yield
        finally:
            if self._has_lock and not (self.connection and self.connection.in_transaction):
                self._has_lock = False
                _write_lock.release()

    def commit(self) -> None:
        with self._releasing_lock():
            super().commit()

    def rollback(self) -> None:
        with self._releasing_lock():
            super().rollback()

    def close(self) -> None:
        if self._has_lock:  # a closed connection could no longer say that its transaction is over
            with self._releasing_lock():
                self.connection.rollback()
        super().close()
