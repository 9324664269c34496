from argparse import SUPPRESS
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError

from core import commands
from core.errors import Refused
from harmtrace.backups import restoring


class Command(commands.Command):
    help = "Restore a backup into an empty data folder, erase again what was erased, and verify it."
    needs_tables = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--identity", "-i", type=Path, metavar="FILE", help="the private key, from age-keygen")
        add("--erasures", type=Path, action="append", default=[], help="the newest erasures.txt")
        add("--without-erasures", action="store_true", help="there is no newer list")
        add("--accept-faults", action="store_true", help="restore even if it does not verify")
        add("--staged", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        lists, accept_faults = options["erasures"], options["accept_faults"]
        try:
            if options["staged"]:
                self.stdout.write(restoring.check_staged(lists, accept_faults=accept_faults))
                return
            if settings.ERASURE_LIST and Path(settings.ERASURE_LIST).exists():
                lists = [*lists, Path(settings.ERASURE_LIST)]
            if not lists and not options["without_erasures"]:
                raise Refused(
                    "This would bring back every report erased since the backup. Give the newest "
                    "list with --erasures FILE, or add --without-erasures if there is none."
                )
            restoring.restore(
                options["file"], lists, identity=options["identity"], accept_faults=accept_faults
            )
        except (OSError, DatabaseError) as error:
            raise Refused(f"Cannot restore: {error}") from None
        if not lists:
            self.stderr.write("Reports erased since the backup are back. See `erasures --apply`.")
        self.stderr.write("A witness that saw a later checkpoint will fail. Tell them why.", str)
