"""Django's PostgreSQL backend, made to work behind a pooler such as PgBouncer."""

from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        """Use a server-side cursor for long reads, except behind a pooler outside a transaction.

        Such a cursor needs one server connection throughout, which a pooler promises only within a
        transaction.
        """
        if self.in_atomic_block or not self._is_pooled():
            return super().chunked_cursor()
        return self.cursor()

    def _is_pooled(self) -> bool:
        """Detect a pooler, by the made-up process id that it gives its client."""
        self.ensure_connection()
        with self.wrap_database_errors:
            [(serving,)] = self.connection.execute("SELECT pg_backend_pid()")
        return bool(serving != self.connection.info.backend_pid)
