from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from core import commands
from core.actors import COMMAND
from core.files.tables import TableError, open_table
from monitoring.signals import usage
from supplychain.registry.selectors import deployment_named


class Command(commands.Command):
    help = "Import a deployment's daily usage from a table with the columns day and count."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--deployment", required=True, metavar="SLUG")
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("--encoding")

    def handle(self, *args: Any, **options: Any) -> None:
        deployment = deployment_named(options["deployment"])
        given = {name: options[name] for name in ("date_order", "encoding")}
        try:
            summary = usage.import_usage(
                actor=COMMAND,
                deployment=deployment,
                rows=open_table(
                    options["file"], usage.COLUMNS, max_bytes=settings.MAX_IMPORT_BYTES, **given
                ),
                on_rejected=lambda line, cause: self.stderr.write(f"Rejected line {line}: {cause}"),
            )
        except TableError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(summary)
