"""Database triggers that refuse to change or delete any part of the log."""

from typing import Any

from django.db import connections

TABLES = ("core_event", "core_entry", "core_node", "core_checkpoint")
MESSAGE = "The log is append-only."


def install(using: str = "default", **kwargs: Any) -> None:
    """Runs after every `migrate`, because SQLite drops triggers when it rebuilds a table."""
    connection = connections[using]
    tables = set(TABLES) & set(connection.introspection.table_names())
    if connection.vendor == "sqlite":
        statements = [
            f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
            for table in tables
            for change in ("update", "delete")
        ]
    else:
        statements = [
            "CREATE OR REPLACE FUNCTION core_append_only() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{MESSAGE}'; END $$"
        ] + [
            f"CREATE OR REPLACE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE "
            f"ON {table} EXECUTE FUNCTION core_append_only()"
            for table in tables
        ]
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
