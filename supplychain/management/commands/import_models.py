from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core import commands
from core.actors import COMMAND
from supplychain.imports.ai_models import import_models


class Command(commands.Command):
    help = "Take in the models and lineage of a CycloneDX BOM or a Hugging Face model card."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--name", default="", metavar="provider/name", help="the model that a card describes"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with options["file"].open("rb") as file:
                outcome = import_models(actor=COMMAND, file=file, name=options["name"])
        except OSError as error:
            raise CommandError(f"{options['file']} cannot be read: {error.strerror}.") from None
        for warning in outcome.warnings:
            self.stderr.write(warning, self.style.WARNING)
        for model in outcome.models:
            parents = ", ".join(link.parent.name for link in model.parent_links.order_by("pk"))
            self.stdout.write(f"{model}: derives from {parents or 'no known model'}.")
        self.stdout.write(str(outcome))
