import signal
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from core import commands
from core.errors import Refused
from harmtrace.backups import archive, encryption


class Command(commands.Command):
    help = (
        "Copy the database, uploads, key and checkpoint into one file, encrypted to "
        "HARMTRACE_BACKUP_RECIPIENT. The site can keep running."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, outside the data folder")
        parser.add_argument("--plain", action="store_true", help="write an unencrypted zip file")

    def handle(self, *args: Any, **options: Any) -> None:
        file, is_plain = options["file"], options["plain"]
        if not (is_plain or settings.BACKUP_RECIPIENT):
            raise Refused(
                "A backup holds the site's key and every report. Set HARMTRACE_BACKUP_RECIPIENT "
                "to a public key from `age-keygen`, or add --plain to write it unencrypted."
            )
        recipients = [] if is_plain else encryption.recipients(settings.BACKUP_RECIPIENT)
        # Being stopped then unwinds as Ctrl-C does, which removes the unfinished files.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            count = archive.write(file, recipients)
        except OSError as error:
            raise Refused(f"Cannot write {file}: {error.strerror}.") from None
        finally:
            signal.signal(signal.SIGTERM, usual)
        self.stdout.write(f"Wrote {file}. Uploaded files in it: {count}.")
        if is_plain:
            self.stderr.write("It holds the site's key and every report, unencrypted.", str)
