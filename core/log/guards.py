"""Database triggers that refuse to change or delete any part of the log."""

from typing import Any

from django.db import connection, connections

TABLES = ("core_event", "core_entry", "core_node", "core_checkpoint")
MESSAGE = "The log is append-only."
_TWINS = {
    "core_node": ' OR (level = NEW.level AND "index" = NEW."index") OR event_id = NEW.event_id',
    "core_checkpoint": " OR size = NEW.size",
}


def install(using: str = "default", **kwargs: Any) -> None:
    """Create the triggers that keep the log append-only.

    Runs after every `migrate`, because SQLite drops triggers when it rebuilds a table.
    """
    database = connections[using]
    tables = set(TABLES) & set(database.introspection.table_names())
    if database.vendor == "sqlite":
        statements = [
            f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
            for table in tables
            for change in ("update", "delete")
        ] + [
            # INSERT OR REPLACE deletes the row in its way without firing a delete trigger.
            f"CREATE TRIGGER IF NOT EXISTS {table}_no_replace BEFORE INSERT ON {table} "
            f"WHEN EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id{_TWINS.get(table, '')}) "
            f"BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
            for table in tables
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
    with database.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def unguarded() -> list[str]:
    """The tables that lack a trigger, as after a migration that stopped half way."""
    if connection.vendor == "sqlite":
        query = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        endings = ["no_update", "no_delete", "no_replace"]
    else:
        query, endings = "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'", ["append_only"]
    with connection.cursor() as cursor:
        cursor.execute(query)
        present = {name for (name,) in cursor.fetchall()}
    return [table for table in TABLES if {f"{table}_{end}" for end in endings} - present]
