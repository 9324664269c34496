from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core import commands
from core.errors import Refused
from harmtrace.backups import archive


class Command(commands.Command):
    help = (
        "Copy the database, uploads, key and checkpoint into one file. The site can keep running."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new .zip file, outside the data folder")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            count = archive.write(options["file"])
        except OSError as error:
            raise Refused(f"Cannot write {options['file']}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {options['file']}. Uploaded files in it: {count}.")
        self.stderr.write("It holds the site's key and every report, unencrypted.", str)
