from typing import Any

from django.conf import settings

from core import commands
from incidents.grouping import progress
from incidents.reports import backlog
from supplychain.registry.selectors import deployments


class Command(commands.Command):
    help = "Embed every report with HARMTRACE_ENCODER, and regroup. It resumes if interrupted."

    def handle(self, *args: Any, **options: Any) -> None:
        count = backlog.unembedded().count()
        with progress.bar() as bar:
            progress.group_all(list(deployments().values_list("pk", flat=True)), bar)
        self.stdout.write(f"{count} reports embedded with {settings.ENCODER}")
