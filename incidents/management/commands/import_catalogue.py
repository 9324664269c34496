from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db.models import Q
from rich.progress import Progress

from core import commands
from core.actors import COMMAND
from core.errors import Refused
from core.files.tables import TableError
from core.jobs import queue, waiting
from incidents.catalogue import files, selectors, services
from incidents.grouping import progress


class Command(commands.Command):
    help = "Import a file, folder or archive of AIID, AIAAIC or AVID. Running it again updates."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--date-order", choices=["dmy", "mdy"])
        parser.add_argument("--encoding")
        parser.add_argument("--sheet")
        parser.add_argument("--no-wait", action="store_true", help="Leave embedding to the site.")

    def handle(self, *args: Any, **options: Any) -> None:
        with progress.bar() as bar:

            def say(text: str) -> None:
                bar.console.out(text, highlight=False)

            def rejected(where: int | str, cause: str) -> None:
                say(f"Rejected {f'line {where}' if isinstance(where, int) else where}: {cause}")

            reading = {name: options[name] for name in ("date_order", "encoding", "sheet")}
            items = files.items(options["file"], on_note=say, **reading)
            try:
                tally = services.import_catalogue(
                    actor=COMMAND,
                    items=bar.track(items, description="Reading"),
                    on_rejected=rejected,
                )
            except TableError as error:
                raise CommandError(str(error)) from None
            if tally.remark:
                say(tally.remark)
            try:
                if not options["no_wait"]:
                    _finish(bar)
            except Refused as error:
                say(
                    f"The entries are stored, but not all are embedded yet. {error} "
                    "That catches up while the site runs, or when this command is run again."
                )
            finally:
                bar.stop()
                self.stdout.write(str(tally))
        if tally.rejected and not (tally.outcomes or tally.waiting):
            raise CommandError("No row could be imported.")


def _finish(bar: Progress) -> None:
    owed = selectors.unembedded()
    total = owed.count()
    task = bar.add_task("Embedding", total=total)
    try:
        while True:
            waiting.finish(Q(kind="embed_catalogue"))
            bar.update(task, completed=total - owed.count())
            if not owed.exists():
                break
            queue.enqueue("embed_catalogue")
    finally:
        waiting.finish(Q(kind="match_catalogue"))
    queue.enqueue("seal")
    waiting.finish(Q(kind="seal"))
