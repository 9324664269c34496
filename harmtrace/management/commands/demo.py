import secrets
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection

from core.accounts.services import add_user
from core.actors import COMMAND
from harmtrace.demo import sample, scenes
from harmtrace.management.commands import serve
from incidents.grouping import progress


class Command(serve.Command):
    help = "Serve a fictional sample, from a site of its own in the data folder's `demo`."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.IS_DEMO:
            raise CommandError("Run this as `harmtrace demo`, which gives it a site of its own.")
        super().handle(*args, **options)

    def check_safety(self, host: str) -> None:
        """The demo holds nothing real, and may be shown to a phone on the same network."""

    def prepare(self) -> None:
        loaded = settings.DATA_DIR / "loaded"
        if not loaded.exists():  # a load that was cut short starts again
            connection.close()
            for path in [*settings.DATA_DIR.glob("db.*"), *settings.DATA_DIR.glob("checkpoint.*")]:
                path.unlink()
        call_command("migrate", verbosity=0)
        if not loaded.exists():
            self.stderr.write("Loading the sample. The first run downloads the encoder.", str)
            self.load_encoder()
            with progress.bar() as bar:
                sample.load(bar)
            loaded.touch()
        password = secrets.token_urlsafe(9)
        self.stdout.write("\nEverything in this demo is fictional. Sign in as:\n\n")
        for role, email in scenes.ROLES.items():
            add_user(actor=COMMAND, email=email, password=password)
            self.stdout.write(f"  {role:<22} {email:<24} {password}")
        self.stdout.write(f"\nA reporter's receipt: {scenes.receipt()}\n\n")

    def load_encoder(self) -> None:
        from incidents.grouping import encoding

        try:
            encoding.encoder()
        except (OSError, ValueError) as error:
            raise CommandError(f"The encoder {settings.ENCODER} did not load: {error}") from None
