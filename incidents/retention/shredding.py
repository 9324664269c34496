"""Removing what an erasure leaves on disk once its transaction has committed."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

from core.actors import SYSTEM
from core.db.sqlite import compacting
from core.imports import services as uploads
from core.jobs import queue
from core.models.imports import Upload
from incidents.retention import rewriting

AGAIN = timedelta(seconds=5)
LATER = timedelta(minutes=1)
BYTES_A_SECOND = 2**20  # of waiting, so that erasures cannot keep a large database busy
STILL_OPEN = (
    "An open transaction keeps erased bytes in the database's files. "
    "When it has ended, run `harmtrace erasures --compact`."
)


def remove_file(name: str) -> None:
    (Path(settings.MEDIA_ROOT) / name).unlink(missing_ok=True)


@transaction.atomic
def forget_uploads() -> None:
    """Clear what is stored about uploaded tables.

    A backup holds no uploaded table, but its name and its faults may quote a report.
    """
    for upload in Upload.objects.exclude(name=""):
        uploads.forget(SYSTEM, upload)


def owe_compaction() -> None:
    if connection.vendor == "sqlite":
        size = Path(connection.settings_dict["NAME"]).stat().st_size
    else:
        size = rewriting.database_size()
    queue.enqueue("compact", delay=timedelta(seconds=size // BYTES_A_SECOND))


def compact(table: str = "") -> None:
    """Rewrite the database's files. On PostgreSQL, a table that is busy gets a job of its own."""
    if connection.in_atomic_block:  # neither database can vacuum there
        queue.enqueue("compact", table, delay=AGAIN)
    elif connection.vendor == "sqlite":
        compacting.rebuild()
        empty_log()
    elif not rewriting.outlast_transactions():
        queue.enqueue("compact", table, delay=LATER)
    else:
        for busy in rewriting.rewrite([table] if table else rewriting.tables()):
            queue.enqueue("compact", busy, delay=LATER)


def compact_fully() -> str:
    """Rewrite the database's files now. Return what prevented it, if anything."""
    if connection.vendor == "sqlite":
        compacting.rebuild()
        is_done = compacting.empty_log()
    else:
        is_done = rewriting.outlast_transactions() and not rewriting.rewrite(rewriting.tables())
    return "" if is_done else STILL_OPEN


def empty_log() -> None:
    if not compacting.empty_log():
        queue.enqueue("empty_log", delay=AGAIN)
