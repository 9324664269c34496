"""Taking the files that may hold entries out of a folder or an archive, within the limit."""

import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from django.conf import settings

from core.files.tables import TableError
from core.files.tables.shapes import check_size

MAX_MEMBERS = 100_000
# AIID's snapshot is mostly a database dump, larger than the limit, which is passed over unread.
PASSED_OVER = 4  # times the limit
_WANTED = re.compile(r"\.(csv|tsv|xlsx|json|jsonl|ndjson)$", re.IGNORECASE)
_UNWANTED = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|~\$|(reports|submissions|quickadd)\.csv$)")
_PACKED = re.compile(rb"BZh\d1AY&SY|\x1f\x8b|\xfd7zXZ|(?s:.{257})ustar")

Member = tuple[str, int, Callable[[], IO[bytes] | None]]


def is_archive(path: Path, head: bytes) -> bool:
    if not (head.startswith(b"PK") and zipfile.is_zipfile(path)):
        return bool(_PACKED.match(head))
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}  # a workbook
    except zipfile.BadZipFile:
        return True


def _is_wanted(name: str) -> bool:
    return bool(_WANTED.search(name)) and not _UNWANTED.search(name)


def in_folder(folder: Path) -> list[tuple[str, Path]]:
    named = ((path.relative_to(folder).as_posix(), path) for path in folder.rglob("*"))
    found = sorted((name, path) for name, path in named if _is_wanted(name) and path.is_file())
    size = sum(path.stat().st_size for _, path in found)
    check_size(size, settings.MAX_IMPORT_BYTES, "The folder")
    return found


def unpack(path: Path, scratch: Path) -> list[tuple[str, Path]]:
    """Copy the wanted files to `scratch`, under names of our own making."""
    limit, found, wanted, seen = settings.MAX_IMPORT_BYTES, [], 0, 0
    try:
        for count, (name, size, open_member) in enumerate(_members(path)):
            if count >= MAX_MEMBERS:
                raise TableError(f"The archive holds more than {MAX_MEMBERS:,} files.")
            seen += size
            wanted += size * _is_wanted(name)
            check_size(wanted, limit, "The archive, once unpacked,")
            check_size(seen, PASSED_OVER * limit, "The archive, with the files that are not read,")
            if _is_wanted(name) and (member := open_member()):
                with member, (scratch / str(count)).open("wb") as copy:
                    shutil.copyfileobj(member, copy)
                found.append((name, scratch / str(count)))
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise TableError(
            "The archive is damaged, has a password, or is no zip or tar file. "
            "Download it again, or unpack it and import what it holds."
        ) from error
    return sorted(found)


def _members(path: Path) -> Iterator[Member]:
    """List the files in a zip or tar archive.

    Neither library reads past the size that a member states.
    """
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    if is_zip:
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                yield info.filename, info.file_size, partial(archive.open, info)
    else:
        with tarfile.open(path) as tar:
            for part in tar:
                if part.isfile():
                    yield part.name, part.size, partial(tar.extractfile, part)
