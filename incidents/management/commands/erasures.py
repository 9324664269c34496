from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core import commands
from core.actors import COMMAND
from core.errors import Refused
from incidents.retention import ledger, shredding


class Command(commands.Command):
    help = (
        "Print the list of erased reports, apply such a list, or rid the database of their bytes."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--apply", type=Path, metavar="FILE", help="erase again what a restore brought back")
        add("--compact", action="store_true", help="rewrite the database's files; writers wait")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["apply"]:
            count = ledger.apply(actor=COMMAND, files=[options["apply"]])
            self.stdout.write(f"Reports erased again: {count}.")
        if options["compact"]:
            if obstacle := shredding.compact_fully():
                raise Refused(obstacle)
        elif not options["apply"]:
            for row in ledger.rows():
                self.stdout.write(row)
