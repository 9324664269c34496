"""Changing the test database directly, with the log's triggers off."""

from django.db import connection

from core.log import guards


def behind_its_back(*statements):
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            for table in guards.TABLES:
                for change in ("update", "delete", "replace"):
                    cursor.execute(f"DROP TRIGGER IF EXISTS {table}_no_{change}")
        else:
            cursor.execute("SET LOCAL session_replication_role = replica")
        for statement in statements:
            cursor.execute(statement)
    # The test's end would object to dangling keys, so its one check is left out.
    connection.check_constraints = lambda *args, **kwargs: delattr(connection, "check_constraints")
