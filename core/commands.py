"""The base of HarmTrace's commands."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from core.errors import Refused


def program() -> str:
    """The command that runs this program, for use in messages.

    `harmtrace` is on the PATH only in an activated environment.
    """
    return "harmtrace" if shutil.which("harmtrace") else str(Path(sys.argv[0]))


class Command(BaseCommand):
    """Turns a refusal into one line on standard error, and names a missing `migrate`."""

    requires_system_checks: list[str] = []
    needs_tables = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.needs_tables:
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                raise CommandError("The database is not ready. Run `harmtrace migrate` first.")
        try:
            return super().execute(*args, **options)
        except Refused as error:
            raise CommandError(str(error)) from None
        except BrokenPipeError:  # its reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
