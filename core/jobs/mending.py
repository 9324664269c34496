"""Data migrations that need the services and the log, and so are left to a job."""

from typing import Any

from django.db import migrations

PREFIX = "mend_"


def mend_with(kind: str) -> migrations.RunPython:
    """A migration's step that owes a job of this kind. A new site has nothing to mend.

    The migration must depend on one of `core`.
    """
    assert kind.startswith(PREFIX)

    def owe(apps: Any, schema_editor: Any) -> None:
        database = schema_editor.connection.alias
        if apps.get_model("core", "Event").objects.using(database).exists():
            apps.get_model("core", "Job").objects.using(database).create(kind=kind, lane=f"{kind}:")

    return migrations.RunPython(owe, migrations.RunPython.noop)
