from typing import Any

from core import commands
from monitoring.models.signals import Signal
from monitoring.signals.tasks import WATCHES


class Command(commands.Command):
    help = "Run the four tests now, without waiting for their schedule."

    def handle(self, *args: Any, **options: Any) -> None:
        before = Signal.objects.count()
        for watch in WATCHES:
            watch.handler("")
        self.stdout.write(f"{Signal.objects.count() - before} raised")
