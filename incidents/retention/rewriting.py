"""Rewriting PostgreSQL's tables, since only that takes deleted rows out of their files."""

import time
from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.db import OperationalError, connection, transaction

from core.models import log

# Everyone who needs a table queues behind a lock that waits for it. Under `deadlock_timeout`, so
# that it is always this side that gives way.
LOCK_TIMEOUT = "500ms"
ATTEMPTS = 3
PATIENCE_SECONDS = 120
STATISTICS = "pg_statistic"  # which holds samples of every column
_LOCK_NOT_AVAILABLE = "55P03"


def _rows(query: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(query, values or None)
        return list(cursor.fetchall()) if cursor.description else []


def database_size() -> int:
    """Estimate the database's size from the planner's statistics, without reading the disk."""
    query = "SELECT sum(relpages)::bigint * current_setting('block_size')::int FROM pg_class"
    return int(_rows(query)[0][0])


def tables() -> list[str]:
    """The tables to rewrite: all but the log's, which hold no words and lose no rows."""
    models = [model for model in apps.get_models() if model.__module__ != log.__name__]
    return sorted({model._meta.db_table for model in models})


def rewrite(names: Iterable[str]) -> list[str]:
    """Rewrite these tables one at a time, and then the statistics. Gives those that were busy."""
    own = [name for name in names if name != STATISTICS]
    busy = [name for name in own if not any(_rewrite_table(name) for _ in range(ATTEMPTS))]
    return busy if outlast_transactions() and _rewrite_statistics() else [*busy, STATISTICS]


def _rewrite_table(name: str) -> bool:
    """Rewrite one table's file. Return False if the table was busy.

    CLUSTER does what VACUUM FULL does, but in a transaction. That keeps the timeout from reaching
    other clients of a connection pool.
    """
    quote = connection.ops.quote_name
    table = quote(name)
    try:
        with transaction.atomic():
            _rows(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            _rows("SET LOCAL statement_timeout = 0")
            [(key,)] = _rows(
                "SELECT indexrelid::regclass::text FROM pg_index "
                "WHERE indrelid = %s::regclass AND indisprimary",
                table,
            )
            _rows(f"CLUSTER {table} USING {key}")
            _rows(f"ALTER TABLE {table} SET WITHOUT CLUSTER")
            _rows(f"ANALYZE {table}")
            if not _rows(f"SELECT 1 FROM {table} LIMIT 1"):
                # ANALYZE leaves an empty table's old samples. Naming a column's type drops them.
                for column, kind in _rows(
                    "SELECT a.attname, format_type(atttypid, atttypmod) FROM pg_attribute a "
                    "JOIN pg_stats s ON s.attname = a.attname AND s.tablename = %s "
                    "WHERE attrelid = %s::regclass AND attlen = -1",
                    name,
                    table,
                ):
                    _rows(f"ALTER TABLE {table} ALTER {quote(column)} TYPE {kind}")
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", "") != _LOCK_NOT_AVAILABLE:
            raise
        return False
    return True


def _rewrite_statistics() -> bool:
    """Rewrite the planner's statistics, which hold sample values. Return whether it did.

    A database's owner may vacuum this table, though not cluster it.
    """
    file = f"SELECT pg_relation_filenode('{STATISTICS}')"
    before = _rows(file)
    _rows(f"VACUUM (FULL, SKIP_LOCKED) {STATISTICS}")
    return _rows(file) != before


def outlast_transactions() -> bool:
    """Wait for older transactions to end.

    A rewrite silently keeps the rows that an older transaction, in any database, might see.
    """
    [(now,)] = _rows("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")
    for _ in range(PATIENCE_SECONDS):
        [(is_over,)] = _rows(
            "SELECT pg_snapshot_xmin(pg_current_snapshot()) >= %s::xid8 AND NOT EXISTS ("
            "SELECT FROM pg_stat_activity WHERE datname = current_database() "
            "AND pid <> pg_backend_pid() AND age(backend_xmin) > age(xid(%s::xid8)))",
            now,
            now,
        )
        if is_over:
            return True
        time.sleep(1)
    return False
