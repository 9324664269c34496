import csv
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from core import commands
from monitoring.engine import subgroup
from monitoring.signals.replay import replay


class Command(commands.Command):
    help = "Run the subgroup test on files, and print the report at which each group alarms."
    needs_tables = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("reports", type=Path, help="columns: seq, and the attributes")
        parser.add_argument("base_rates", type=Path, help="columns: group, attributes, base_rate")
        parser.add_argument("--alpha", type=float, default=subgroup.ALPHA)
        parser.add_argument("--beta", type=float, default=subgroup.BETA)

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in ("reports", "base_rates", "alpha", "beta")}
        alarms = replay(**given, max_bytes=settings.MAX_IMPORT_BYTES, warn=self.stderr.write)
        csv.writer(self.stdout, lineterminator="\n").writerows([("group", "seq"), *alarms])
