import sys
from io import TextIOWrapper
from typing import Any

from django.core.management.base import CommandParser

from core import commands
from core.actors import COMMAND
from incidents.reports import access
from incidents.reports.exports import reports_csv
from supplychain.registry.selectors import deployment_named


class Command(commands.Command):
    help = "Write a deployment's reports to standard output as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--deployment", required=True, metavar="SLUG")
        parser.add_argument(
            "--raw",
            action="store_true",
            help="for programs: no byte-order mark, and no apostrophe before text like a formula",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        reports = access.reports(COMMAND).filter(deployment=deployment_named(options["deployment"]))
        if isinstance(sys.stdout, TextIOWrapper):  # the same bytes, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for line in reports_csv(COMMAND, reports, raw=options["raw"]):
            self.stdout.write(line, ending="")
