"""Whether this process could store a report now. That needs no broker, worker or encoder."""

import os

from django.conf import settings
from django.db import Error

from core.models import Job


def checks() -> dict[str, bool]:
    # A full disk is no cause to turn everyone away: reports without files may still be stored.
    is_writable = os.access(settings.DATA_DIR, os.W_OK)
    return {"database": _database_answers(), "data_folder": is_writable}


def _database_answers() -> bool:
    try:
        Job.objects.exists()
    except Error:
        return False
    return True
