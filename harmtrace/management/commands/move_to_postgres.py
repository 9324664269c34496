from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError

from core import commands
from core.errors import Refused
from harmtrace import moving


class Command(commands.Command):
    help = "Move the stopped site in HARMTRACE_DATA from SQLite to the empty DATABASE_URL."
    needs_tables = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--accept-faults", action="store_true", help="move it even if it does not verify"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        tell = partial(self.stderr.write, style_func=str)
        try:
            rows, fault = moving.move(accept_faults=options["accept_faults"], tell=tell)
        except (OSError, DatabaseError) as error:
            raise Refused(f"Cannot move the site: {error}") from None
        self.stdout.write(f"Moved {rows:,} rows. {fault or 'The log verifies.'}")
        tell(
            "Keep DATABASE_URL set from now on. Once the site runs, delete "
            f"{settings.DATA_DIR / 'db.sqlite3'}: erasure no longer reaches it."
        )
