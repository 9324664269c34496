"""Removing what an erasure leaves on disk once its transaction has committed."""

import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

from core.actors import SYSTEM
from core.imports import services as uploads
from core.jobs import queue
from core.models.imports import Upload
from core.sqlite import compacting

AGAIN = timedelta(seconds=5)
BYTES_A_SECOND = 2**20  # of waiting, so that erasures cannot keep a large file busy
PATIENCE_SECONDS = 120
STILL_OPEN = (
    "An open transaction keeps erased bytes in the database's files. "
    "When it has ended, run `harmtrace erasures --compact`."
)


def remove_file(name: str) -> None:
    (Path(settings.MEDIA_ROOT) / name).unlink(missing_ok=True)


@transaction.atomic
def remove_upload(upload_id: int) -> None:
    """A table that may hold the report goes whole, since a workbook cannot be mended in place."""
    upload = Upload.objects.select_for_update().get(pk=upload_id)
    if upload.state == Upload.State.RUNNING:  # it would write its rejected rows afterwards
        queue.enqueue("shred_upload", upload_id, delay=AGAIN)
    else:
        uploads.forget(SYSTEM, upload)
        owe_compaction()


@transaction.atomic
def forget_uploads() -> None:
    """A backup holds no uploaded table, but its name and its faults may quote a report."""
    for upload in Upload.objects.exclude(name=""):
        uploads.forget(SYSTEM, upload)


def owe_compaction() -> None:
    seconds = 3600
    if connection.vendor == "sqlite":
        seconds = Path(connection.settings_dict["NAME"]).stat().st_size // BYTES_A_SECOND
    queue.enqueue("compact", delay=timedelta(seconds=seconds))


def compact() -> None:
    if connection.in_atomic_block:  # neither database can vacuum there
        queue.enqueue("compact", delay=AGAIN)
    elif connection.vendor == "sqlite":
        compacting.rebuild()
        empty_log()
    else:
        # The planner's statistics hold samples of each column, so they are renewed too.
        connection.cursor().execute("VACUUM (ANALYZE)")


def compact_fully() -> str:
    """On PostgreSQL only a full vacuum drops the bytes. Gives what stopped it, if anything."""
    if connection.vendor == "sqlite":
        compacting.rebuild()
        is_done = compacting.empty_log()
    elif is_done := _outlast_transactions():
        connection.cursor().execute("VACUUM (FULL, ANALYZE)")
    return "" if is_done else STILL_OPEN


def _outlast_transactions() -> bool:
    """A vacuum silently keeps the rows that an older transaction, in any database, might see."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")
        now = {"xid": cursor.fetchone()[0]}
        for _ in range(PATIENCE_SECONDS):
            cursor.execute(
                "SELECT pg_snapshot_xmin(pg_current_snapshot()) >= %(xid)s::xid8 AND NOT EXISTS ("
                "SELECT FROM pg_stat_activity WHERE datname = current_database() "
                "AND pid <> pg_backend_pid() AND age(backend_xmin) > age(xid(%(xid)s::xid8)))",
                now,
            )
            if cursor.fetchone()[0]:
                return True
            time.sleep(1)
    return False


def empty_log() -> None:
    if not compacting.empty_log():
        queue.enqueue("empty_log", delay=AGAIN)
