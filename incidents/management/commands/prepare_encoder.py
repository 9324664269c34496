from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Download and compile the encoder now. Otherwise the first report waits for that."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        from incidents.engine.encoding import encoder, models

        for name in dict.fromkeys([settings.ENCODER, models.READER]):
            try:
                encoder.load(name)
            except (OSError, ValueError) as error:
                raise CommandError(f"The encoder {name} did not load: {error}") from None
            self.stdout.write(f"{name} is ready, in {models.cache_folder()}.")
