from datetime import date
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction
from django.db.models import Q

from core import commands
from core.accounts.services import ensure_organisation
from core.actors import COMMAND
from core.jobs import waiting
from core.models import Organisation
from core.organisations import merging
from supplychain.models import Deployment
from supplychain.registry import deployments, releases


def _deployer(name: str) -> Organisation:
    """Find or add the deployer.

    An organisation known only from the start of its models' names is renamed to this spelling.
    """
    found = ensure_organisation(actor=COMMAND, name=name)
    is_handle = found.ai_models.filter(name__startswith=f"{found.name}/").exists()
    if is_handle and found.name != name and not (found.is_claimed or found.deployments.exists()):
        return merging.rename(actor=COMMAND, organisation=found, name=name)
    return found


class Command(commands.Command):
    help = "Make a deployment, its deployer, its models and a release, as far as they are missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--deployer", required=True, metavar="NAME")
        parser.add_argument("--model", action="append", default=[], metavar="provider/name")
        parser.add_argument("--name", default="", help="the product's name, as people know it")
        parser.add_argument("--release", default="", metavar="VERSION")
        parser.add_argument(
            "--from",
            dest="starts_on",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="the release's first day; without it, the release covers all dates",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        deployment = self._add(options)
        # So that an export straight afterwards is right, with no server running.
        waiting.finish(Q(kind="attribute", key=str(deployment.pk)))

    @transaction.atomic
    def _add(self, options: dict[str, Any]) -> Deployment:
        if options["starts_on"] and not options["release"]:
            raise CommandError("--from needs --release.")
        deployment = deployments.add_deployment(
            actor=COMMAND,
            slug=options["slug"],
            name=options["name"],
            deployer=_deployer(options["deployer"]),
        )
        release = releases.record_release(
            actor=COMMAND,
            deployment=deployment,
            version=options["release"],
            models=options["model"],
            starts_on=options["starts_on"],
        )
        if options["starts_on"] not in (None, release.starts_on):
            releases.correct_release(
                actor=COMMAND,
                release=release,
                starts_on=options["starts_on"],
                ends_on=release.ends_on,
            )
        models = ", ".join(map(str, release.current_models)) or "no known model"
        self.stdout.write(f"{deployment.slug}: run by {deployment.deployer}, on {models}.")
        return deployment
