from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.urls import reverse

from core import commands
from core.actors import COMMAND
from core.files.tables import TableError, open_table
from incidents.grouping import progress
from incidents.intake import imports
from incidents.language_model import work as language_model
from incidents.models.incidents import TO_DO
from incidents.reports import access
from incidents.safety import selectors as safety
from supplychain.registry.selectors import deployment_named


class Command(commands.Command):
    help = "Import a table of reports, and assess and group them. Running it again adds nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--deployment", required=True, metavar="SLUG")
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("--encoding")
        parser.add_argument("--sheet")

    def handle(self, *args: Any, **options: Any) -> None:
        deployment = deployment_named(options["deployment"])
        with progress.bar() as bar:
            try:
                table = open_table(
                    options["file"],
                    imports.COLUMNS,
                    max_bytes=settings.MAX_IMPORT_BYTES,
                    date_order=options["date_order"],
                    encoding=options["encoding"],
                    sheet=options["sheet"],
                )
                tally = imports.import_reports(
                    actor=COMMAND,
                    deployment=deployment,
                    rows=bar.track(table, total=table.size, description="Reading"),
                    on_rejected=lambda line, cause: bar.console.out(
                        f"Rejected line {line}: {cause}", highlight=False
                    ),
                )
            except TableError as error:
                raise CommandError(str(error)) from None
            try:
                progress.group_all([deployment.pk], bar)
                language_model.finish([deployment.pk], bar)
            finally:
                bar.stop()
                self.stdout.write(str(tally))
        listed = safety.entries(COMMAND).filter(
            deployment=deployment, verdict=safety.Verdict.WAITING
        )
        url = f"{settings.SITE_URL}{reverse('safety')}?deployment={deployment.slug}"
        bar.console.out(f"{listed.count()} waiting on the safety list: {url}", highlight=False)
        tasks = access.live_incidents(COMMAND).filter(TO_DO, deployment=deployment).count()
        url = f"{settings.SITE_URL}{reverse('queue')}?deployment={deployment.slug}"
        bar.console.out(f"{tasks} to do in the queue: {url}", highlight=False)
        if tally.rejected and not (tally.added or tally.present):
            raise CommandError("No row could be imported.")
