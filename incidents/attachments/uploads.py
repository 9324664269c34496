"""Checking screenshots and PDFs, and rewriting them without their metadata."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, StopFutureHandlers
from django.utils.translation import gettext as _

from core.errors import Refused
from incidents.attachments import TooLong

_decoding = threading.Lock()  # the largest picture takes 400 MB, so one is opened at a time


@dataclass(frozen=True)
class CleanFile:
    content: bytes
    media_type: str


class CappedUpload(FileUploadHandler):
    """Keeps a file so that the rest of the form arrives even if the file cannot.

    It stops just past the limit. If the disk is full, the error waits until the file is read.
    """

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        # The request closes it.
        self.kept: Any = SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE)  # noqa: SIM115
        self.size = 0
        raise StopFutureHandlers

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        is_import = getattr(self.request, "takes_import", False)
        limit = settings.MAX_IMPORT_BYTES if is_import else settings.MAX_FILE_BYTES
        self.size += len(raw_data)
        if start <= limit and not isinstance(self.kept, _Unkept):
            try:
                self.kept.write(raw_data)
                self.kept.flush()
            except OSError as error:
                with suppress(OSError):  # closing writes too
                    self.kept.close()
                self.kept = _Unkept(error)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.kept.seek(0)
        return UploadedFile(self.kept, self.file_name, self.content_type, self.size, self.charset)


class _Unkept(BytesIO):
    def __init__(self, error: OSError) -> None:
        super().__init__()
        self.error = error

    def read(self, size: int | None = -1) -> bytes:
        raise self.error


def check_count(count: int) -> None:
    if count > settings.MAX_FILES:
        message = _("A report can hold at most %(limit)d files.")
        raise Refused(message % {"limit": settings.MAX_FILES}, field="files")


def clean(files: Sequence[UploadedFile]) -> list[CleanFile]:
    check_count(len(files))
    return [_clean(file) for file in files]


def _clean(file: UploadedFile) -> CleanFile:
    facts = {"name": file.name, "limit": settings.MAX_FILE_BYTES / 2**20}
    if (file.size or 0) > settings.MAX_FILE_BYTES:
        raise Refused(
            _("%(name)s is larger than the limit of %(limit)g MB.") % facts, field="files"
        )
    content = file.read()
    try:
        return rewrite(content)
    except TooLong:
        message = _(
            "%(name)s holds more than can be checked. Send only the pages, or the part of the "
            "recording, that show what happened."
        )
    except Exception:  # each decoder fails in its own ways, and to the reporter all mean one thing
        message = _(
            "%(name)s could not be read. Send a PNG, JPEG, HEIC, AVIF, WebP or GIF picture of up "
            "to 50 megapixels, or a PDF with no password."
        )
    raise Refused(message % facts, field="files")


def rewrite(content: bytes) -> CleanFile:
    from incidents.attachments import (
        pdfs,
        pictures,  # their libraries are slow to import
    )

    with _decoding:
        if b"%PDF-" in content[:1024]:
            return CleanFile(pdfs.rewrite(content), "application/pdf")
        return CleanFile(*pictures.rewrite(content))
