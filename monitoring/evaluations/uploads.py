"""An uploaded file's hash, and its rows."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from core.errors import Refused, TooLarge
from core.files.tables import Column, Table, TableError, open_table

MAX_BYTES = 20_000_000
MAX_ROWS = 200_000


def fingerprint(file: IO[bytes]) -> str:
    """Hash an uploaded file, and leave it at its start."""
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TooLarge(f"The file may be at most {MAX_BYTES // 10**6} MB.", field="file")
    file.seek(0)
    return hashlib.sha256(content).hexdigest()


@contextmanager
def table(file: IO[bytes], columns: Sequence[Column]) -> Iterator[Table]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            found = open_table(path, columns, max_bytes=5 * MAX_BYTES)  # a workbook, unpacked
            if found.size > MAX_ROWS:
                raise TooLarge(f"The table may have at most {MAX_ROWS:,} rows.", field="file")
            yield found
        except TableError as error:
            raise Refused(error, field="file") from None


def fault(line: int, problem: str) -> Refused:
    return Refused(f"Line {line}: {problem}", field="file")
