"""Whether this process could store a report now. That needs no broker, worker or encoder."""

from tempfile import TemporaryFile

from django.conf import settings
from django.db import Error

from core.models import Job


def checks() -> dict[str, bool]:
    return {"database": _database_answers(), "data_folder": _folder_takes_files()}


def _database_answers() -> bool:
    try:
        Job.objects.exists()
    except Error:
        return False
    return True


def _folder_takes_files() -> bool:
    try:
        with TemporaryFile(dir=settings.DATA_DIR, buffering=0) as file:
            file.write(b"?")
    except OSError:
        return False
    return True
