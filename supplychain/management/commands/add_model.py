from typing import Any

from django.core.management.base import CommandParser

from core import commands
from core.actors import COMMAND
from supplychain.lineage import ai_models, graph
from supplychain.models import Lineage


class Command(commands.Command):
    help = "Record an AI model and the models that it derives from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="provider/name")
        parser.add_argument("--parent", action="append", default=[], metavar="provider/name")
        parser.add_argument("--relation", choices=Lineage.Relation.values, default="finetune")

    def handle(self, *args: Any, **options: Any) -> None:
        parents = [(parent, options["relation"]) for parent in options["parent"]]
        model = ai_models.add_model(actor=COMMAND, name=options["name"], parents=parents)
        upstream = graph.Trace([model], graph.ancestry([model.pk])).upstream
        self.stdout.write(f"{model}: derives from {', '.join(map(str, upstream)) or 'no model'}.")
