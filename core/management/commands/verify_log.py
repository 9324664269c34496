from typing import Any

from django.core.management.base import CommandError

from core import commands
from core.log import guards, tree, verify


class Command(commands.Command):
    help = "Check that the log is intact and that the stored records agree with it."

    def handle(self, *args: Any, **options: Any) -> None:
        if tables := guards.unguarded():
            self.stderr.write(
                f"No trigger guards {', '.join(tables)}. `harmtrace migrate` puts them back."
            )
        try:
            result = verify.verify()
        except verify.Broken as error:
            raise CommandError(f"The log does not verify. {error}") from None
        if result.sealed and not tree.exported_checkpoint():
            self.stderr.write(f"{tree.export_path()} is missing, so a cut tail would not show.")
        self.stdout.write(
            f"The log is intact: {result.events} events, {result.sealed} of them in the signed "
            f"tree. {result.records} records agree with it."
        )
