"""Keeping checked files, so that none is left on disk without its record."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.db import OperationalError, connection

from incidents.attachments.uploads import CleanFile
from incidents.models import Attachment, Report


@contextmanager
def stored(files: Sequence[CleanFile]) -> Iterator[Callable[[Report], list[Attachment]]]:
    """Write the files, and give a function that attaches them. If the block fails, they go."""
    with written(files) as unsaved:

        def attach(report: Report) -> list[Attachment]:
            for attachment in unsaved:
                attachment.report = report
                attachment.save()
            return unsaved

        yield attach


@contextmanager
def written(files: Sequence[CleanFile]) -> Iterator[list[Attachment]]:
    """Write the files, and give their unsaved records. If the block fails, the files go."""
    unsaved: list[Attachment] = []
    try:
        for file in files:
            attachment = Attachment(
                name=f"{secrets.token_hex(16)}.{file.media_type.partition('/')[2]}",
                media_type=file.media_type,
                sha256=hashlib.sha256(file.content).hexdigest(),
            )
            unsaved.append(attachment)
            attachment.path.parent.mkdir(exist_ok=True)
            with attachment.path.open("xb") as output:
                output.write(file.content)
                output.flush()
                os.fsync(output.fileno())
            _sync(attachment.path.parent)
        yield unsaved
    except BaseException as error:
        # A commit whose answer was lost may have happened, and a retry then gets that report.
        is_lost = isinstance(error, OperationalError) and connection.vendor != "sqlite"
        if not (is_lost and any(attachment.pk for attachment in unsaved)):
            for attachment in unsaved:
                attachment.path.unlink(missing_ok=True)
        raise


def _sync(folder: Path) -> None:
    """Flush a folder to disk, so that a new file's name survives a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
