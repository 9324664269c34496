"""Removing what an erasure leaves on disk once its transaction has committed."""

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


def compact(*, fully: bool = False) -> None:
    """On PostgreSQL only a full vacuum drops the bytes, and it locks each table while it runs."""
    if connection.in_atomic_block:  # neither database can vacuum there
        queue.enqueue("compact", delay=AGAIN)
    elif connection.vendor == "sqlite":
        compacting.rebuild()
        empty_log()
    else:
        # The planner's statistics hold samples of each column, so they are renewed too.
        connection.cursor().execute("VACUUM (FULL, ANALYZE)" if fully else "VACUUM (ANALYZE)")


def empty_log() -> None:
    if not compacting.empty_log():
        queue.enqueue("empty_log", delay=AGAIN)
