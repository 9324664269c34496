"""The backup file: a zip archive, whose checksums show damage, encrypted with age."""

import os
import re
import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkstemp
from typing import IO, Any

from django.conf import settings
from django.db import connection

from core.errors import Refused
from core.log import tree
from harmtrace.backups import encryption, postgres
from incidents.retention import ledger

SQLITE, POSTGRES = "db.sqlite3", "db.pgdump"
KEY, CHECKPOINT, ERASURES = "keys/site.key", "checkpoint.txt", "erasures.txt"
SNAPSHOT = ".snapshot-"
_UPLOAD = re.compile(r"uploads/[0-9a-f]{32}\.[a-z]+")


def database_name() -> str:
    return SQLITE if connection.vendor == "sqlite" else POSTGRES


def write(target: Path, recipients: Sequence[Any] = ()) -> int:
    """Write a backup, encrypted if there are recipients. Return its number of uploaded files."""
    if target.exists():
        raise Refused(f"{target} exists already. Choose another name.")
    if target.resolve().is_relative_to(settings.DATA_DIR):
        raise Refused("Put it outside the data folder: erasure cannot reach into a backup.")
    with TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            output = encryption.encrypting(file, recipients) if recipients else nullcontext(file)
            with output as stream:
                count = _pack(stream)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(target)
    return count


def _pack(stream: IO[bytes]) -> int:
    """Write the backup's parts, in an order that makes it consistent without a lock.

    The checkpoint is no newer than the database. A file is on disk before its record, and if it has
    gone since, the list names its erasure.
    """
    checkpoint, count = tree.exported_checkpoint(), 0
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        snapshot = _sqlite_snapshot if database_name() == SQLITE else _postgres_snapshot
        with snapshot() as database, archive.open(database_name(), "w", force_zip64=True) as packed:
            shutil.copyfileobj(database, packed)
        archive.write(settings.DATA_DIR / KEY, KEY)
        if checkpoint:
            archive.writestr(CHECKPOINT, checkpoint)
        for path in Path(settings.MEDIA_ROOT).glob("*"):
            if _UPLOAD.fullmatch(name := f"uploads/{path.name}"):
                with suppress(FileNotFoundError):
                    archive.write(path, name, zipfile.ZIP_STORED)
                    count += 1
        with archive.open(ERASURES, "w", force_zip64=True) as listed:
            listed.writelines(row.encode() for row in ledger.rows())
    return count


@contextmanager
def _postgres_snapshot() -> Iterator[IO[bytes]]:
    with TemporaryFile(dir=settings.DATA_DIR) as file:
        postgres.dump(file)
        file.seek(0)
        yield file


@contextmanager
def _sqlite_snapshot() -> Iterator[IO[bytes]]:
    """Copy the SQLite database without its free pages, and without blocking writers.

    The copy is not encrypted, so it stays in the data folder, and has a name only while SQLite
    writes it.
    """
    descriptor, name = mkstemp(prefix=SNAPSHOT, dir=settings.DATA_DIR)
    with os.fdopen(descriptor, "rb") as file:
        try:
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as source:
                source.execute("VACUUM INTO ?", [name])
        except sqlite3.Error as error:
            raise Refused(f"Cannot copy the database: {error}.") from None
        finally:
            for path in settings.DATA_DIR.glob(f"{SNAPSHOT}*"):
                with suppress(FileNotFoundError):
                    # Also one that a killed backup left.
                    if path.name == Path(name).name or path.stat().st_mtime < time.time() - 60:
                        path.unlink()
        yield file


def unpack(source: Path, folder: Path, identity: Path | None = None) -> None:
    """Extract a backup into a folder.

    Only names that `write` makes are taken, and only as plain files.
    """
    try:
        with (
            encryption.opened(source, identity, folder) as plain,
            zipfile.ZipFile(plain) as archive,
        ):
            _check(archive.namelist())
            if sum(item.file_size for item in archive.filelist) > shutil.disk_usage(folder).free:
                raise Refused("The disk has no room for this backup.")
            for name in archive.namelist():
                path = folder / name
                path.parent.mkdir(mode=0o700, exist_ok=True)
                path.touch(mode=0o600)
                with archive.open(name) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise Refused(f"{source} is damaged, or is no backup: {error}.") from None


def _check(names: list[str]) -> None:
    for name in names:
        if name not in (SQLITE, POSTGRES, KEY, CHECKPOINT, ERASURES) and not _UPLOAD.fullmatch(
            name
        ):
            raise Refused(f"The archive holds {name[:100]!r}, which no backup does.")
    if database_name() not in names and {SQLITE, POSTGRES} & set(names):
        advice = "Set DATABASE_URL" if POSTGRES in names else "Unset DATABASE_URL"
        raise Refused(f"This backup is of the other kind of database. {advice} to restore it.")
    if lacking := {database_name(), KEY, ERASURES} - set(names):
        raise Refused(f"The archive lacks {', '.join(sorted(lacking))}.")
