"""Checking screenshots and PDFs, and rewriting them without their metadata."""

import re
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

MOST_PIXELS = 50_000_000
_decoding = threading.Lock()  # the largest picture takes 400 MB, so one is opened at a time
# Keys that hold metadata, or that make a viewer run or unpack something.
_PDF_KEYS = (
    *("/Metadata", "/PieceInfo", "/LastModified", "/OpenAction", "/AA", "/JS", "/JavaScript"),
    *("/EmbeddedFiles", "/EF", "/XFA"),
)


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
        with _decoding:
            return _pdf(content) if b"%PDF-" in content[:1024] else _image(content)
    except Exception:  # each decoder fails in its own ways, and to the reporter all mean one thing
        message = _(
            "%(name)s could not be read. Send a PNG, JPEG, WebP or GIF picture of up to 50 "
            "megapixels, or a PDF with no password."
        )
        raise Refused(message % facts, field="files") from None


def _image(content: bytes) -> CleanFile:
    from PIL import Image, ImageOps

    with Image.open(BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image:
        if image.width * image.height > MOST_PIXELS:
            raise ValueError("too many pixels")
        kind = "jpeg" if image.format in ("JPEG", "MPO") else "png"
        ImageOps.exif_transpose(image, in_place=True)
        pixels = image.convert("RGB" if kind == "jpeg" else "RGBA")
    pixels.info = {}
    output = BytesIO()
    pixels.save(output, kind, quality=90, compress_level=3)
    return CleanFile(output.getvalue(), f"image/{kind}")


def _pdf(content: bytes) -> CleanFile:
    import pikepdf

    output = BytesIO()
    with pikepdf.open(BytesIO(content)) as pdf:
        for key in ("/Info", "/ID"):
            if key in pdf.trailer:
                del pdf.trailer[key]
        for item in pdf.objects:
            _strip(item)
        pdf.save(output, fix_metadata_version=False, deterministic_id=True)
    return CleanFile(output.getvalue(), "application/pdf")


def _strip(item: Any) -> None:
    import pikepdf

    if isinstance(item, pikepdf.Array):
        children = list(item)
    elif isinstance(item, pikepdf.Dictionary | pikepdf.Stream):
        is_comment = "/Rect" in item and item.get("/Subtype") != "/Widget"
        for key in (*_PDF_KEYS, *(("/T", "/M", "/CreationDate") if is_comment else ())):
            if key in item:
                del item[key]
        if isinstance(item, pikepdf.Stream) and item.get("/Filter") == "/DCTDecode":
            item.write(_without_exif(item.read_raw_bytes()), filter=pikepdf.Name.DCTDecode)
        children = [child for _key, child in item.items()]
    else:
        return
    for child in children:
        if not getattr(child, "is_indirect", True):  # indirect ones have their own turn
            _strip(child)


def _without_exif(jpeg: bytes) -> bytes:
    """A photo inside a PDF keeps its camera's notes, in segments before the picture itself."""
    kept, at = [jpeg[:2]], 2
    while re.match(rb"\xff[\xe0-\xef\xfe]", jpeg[at : at + 2]):
        end = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        if jpeg[at + 1] in (0xE0, 0xE2, 0xEE):  # these say how to read its colours
            kept.append(jpeg[at:end])
        at = end
    return b"".join([*kept, jpeg[at:]])
