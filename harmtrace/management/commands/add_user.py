import getpass
import secrets
import sys
from datetime import date
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from audit.services import grant_access
from core import commands
from core.accounts import selectors, services
from core.actors import COMMAND
from core.models import Membership, User
from supplychain.registry.selectors import deployment_named


class Command(commands.Command):
    help = "Create an account, or give an existing one more roles."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="")
        parser.add_argument("--operator", action="store_true")
        parser.add_argument("--researcher", action="store_true")
        parser.add_argument("--member-of", metavar="ORGANISATION")
        parser.add_argument("--role", choices=Membership.Role.values, default="owner")
        parser.add_argument("--auditor-of", metavar="SLUG", help="a deployment; needs --until")
        parser.add_argument("--until", type=date.fromisoformat, metavar="YYYY-MM-DD")

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["auditor_of"]) != bool(options["until"]):
            raise CommandError("--auditor-of and --until go together.")
        is_new = not User.objects.filter(email=options["email"].strip().lower()).exists()
        chosen = self.ask_password() if is_new and sys.stdin.isatty() else None
        made_up = secrets.token_urlsafe(12) if is_new and not chosen else None
        with transaction.atomic():
            user = services.add_user(
                actor=COMMAND,
                email=options["email"],
                password=chosen or made_up,
                name=options["name"][:100],
                is_operator=options["operator"],
                is_researcher=options["researcher"],
            )
            if name := options["member_of"]:
                organisation = selectors.organisation_named(name)
                if organisation is None:
                    raise CommandError(f"There is no organisation named “{name}”.")
                services.set_member(
                    actor=COMMAND, organisation=organisation, user=user, role=options["role"]
                )
            if slug := options["auditor_of"]:
                deployment = deployment_named(slug)
                grant_access(
                    actor=COMMAND, auditor=user, deployment=deployment, until=options["until"]
                )
        self.stdout.write(f"{'Added' if is_new else 'Updated'} {user.email}.")
        if made_up:
            self.stdout.write(f"Password: {made_up}")

    def ask_password(self) -> str:
        password = getpass.getpass("Password (leave empty to have one made): ")
        try:
            if password:
                validate_password(password)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        return password
