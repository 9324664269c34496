from typing import Any

from django.core.management.base import CommandError, CommandParser

from core import commands
from core.accounts import selectors, services
from core.actors import COMMAND
from core.models import ApiKey


class Command(commands.Command):
    help = "Create an API key for an organisation, and print it. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("organisation")
        scopes = [str(scope) for scope in ApiKey.SCOPES]
        parser.add_argument("--scope", action="append", choices=scopes, required=True)
        parser.add_argument("--name", default="Command line")

    def handle(self, *args: Any, **options: Any) -> None:
        organisation = selectors.organisation_named(options["organisation"])
        if organisation is None:
            raise CommandError(f"There is no organisation named “{options['organisation']}”.")
        _, secret = services.create_key(
            actor=COMMAND,
            organisation=organisation,
            name=options["name"][:100],
            scopes=options["scope"],
        )
        self.stdout.write(secret)
