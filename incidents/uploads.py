"""Checking screenshots and PDFs, and rewriting them without their metadata."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.utils.translation import gettext as _

from core.errors import Refused

MOST_PIXELS = 50_000_000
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
    """Stops keeping a file just past the limit, so that the rest of the form still arrives."""

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes | None:
        is_import = getattr(self.request, "takes_import", False)
        limit = settings.MAX_IMPORT_BYTES if is_import else settings.MAX_FILE_BYTES
        return raw_data if start <= limit else None

    def file_complete(self, file_size: int) -> None:
        return None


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
        pixels = ImageOps.exif_transpose(image).convert("RGB" if kind == "jpeg" else "RGBA")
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
