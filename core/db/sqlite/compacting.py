"""Ridding SQLite's files of deleted bytes."""

from django.db import connection

BUSY_TIMEOUT_MS = 500  # writers wait while a checkpoint does


def rebuild() -> None:
    """Rewrite the database file, so that no deleted row is left in it.

    `secure_delete` misses the copies that a row leaves behind when it moves between pages.
    """
    connection.cursor().execute("VACUUM")


def empty_log() -> bool:
    """Truncate the write-ahead log. Return False if a reader still needs it."""
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={BUSY_TIMEOUT_MS}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    return not is_busy
