from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandParser

from core import commands
from core.accounts.selectors import has_operator
from harmtrace import safety, server


class Command(commands.Command):
    help = "Migrate, then serve the pages and the API. Without REDIS_URL, run the jobs too."
    needs_tables = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--workers", type=int, default=1, help="web processes")

    def handle(self, *args: Any, **options: Any) -> None:
        self.check(tags=["extensions"])
        self.check_safety(options["host"])
        server.check_port(options["host"], options["port"])
        server.use_port(options["port"])
        self.prepare()
        self.stdout.write(f"{settings.SITE_NAME} is at {settings.SITE_URL}/ (Ctrl-C stops it)")
        self.stdout.flush()
        server.serve(options["host"], options["port"], options["workers"])

    def check_safety(self, host: str) -> None:
        safety.require(host)

    def prepare(self) -> None:
        call_command("migrate", verbosity=0)
        if not has_operator():
            self.stdout.write(
                "This site has no operator yet. Create one with:\n\n"
                f"    {commands.program()} add_user you@example.org --operator\n"
            )
