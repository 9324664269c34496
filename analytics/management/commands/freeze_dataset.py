import json
from argparse import ArgumentParser
from typing import Any

from analytics.datasets import package, services
from core import commands
from core.actors import COMMAND


class Command(commands.Command):
    help = "Freeze the next numbered dataset, and print its citation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--licence", choices=package.LICENCES, default="CC-BY-4.0")

    def handle(self, *args: Any, **options: Any) -> None:
        dataset = services.freeze(actor=COMMAND, licence=options["licence"])
        self.stdout.write(json.loads(dataset.descriptor)["citation"])
