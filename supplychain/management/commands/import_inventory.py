from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from core import commands
from core.actors import COMMAND
from core.files.tables import TableError, open_table
from supplychain.imports import inventory


class Command(commands.Command):
    help = "Take in the US federal inventory of AI use cases. Running it again adds nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--encoding")
        parser.add_argument("--sheet")

    def handle(self, *args: Any, **options: Any) -> None:
        reading = {name: options[name] for name in ("encoding", "sheet")}
        try:
            table = open_table(
                options["file"], inventory.COLUMNS, max_bytes=settings.MAX_IMPORT_BYTES, **reading
            )
            tally = inventory.import_inventory(actor=COMMAND, rows=table, on_rejected=self.reject)
        except TableError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(str(tally))
        if tally.rejected and tally.rejected == table.size:
            raise CommandError("No row could be imported.")

    def reject(self, line: int, cause: str) -> None:
        self.stderr.write(f"Rejected line {line}: {cause}")
