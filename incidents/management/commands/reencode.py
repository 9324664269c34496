from typing import Any

from django.conf import settings

from core import commands
from incidents.grouping import progress
from incidents.reports import backlog
from supplychain.registry.selectors import deployments


class Command(commands.Command):
    help = "Mask, assess and embed each report that is owed it, and regroup. It resumes if stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        count = backlog.unembedded().count()
        with progress.bar() as bar:
            progress.group_all(list(deployments().values_list("pk", flat=True)), bar, unrouted=True)
        self.stdout.write(f"{count} reports embedded with {settings.ENCODER}")
