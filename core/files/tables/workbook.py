"""Read the sheets of an Excel workbook as text."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from .shapes import Record, TableError, check_size

_MAX_ROWS = 1_048_576  # Excel's own limit; openpyxl would fill any gap up to a forged row number
_NUMBER_FORMAT = re.compile(r"([^\d#]*)(?=[0#])[#,]*(0*)(?:\.(0*)[#?]*)?([^\d#%]*)")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


@dataclass(frozen=True)
class Sheet:
    """One sheet. Its row numbers stand for lines."""

    path: Path
    sheet: str

    def records(self, start: int = 1, width: int = 0) -> Iterator[Record]:
        with _opened(self.path) as book:
            sheet = book[self.sheet]
            sheet.reset_dimensions()  # some programs state too small a range
            rows = sheet.iter_rows(min_row=start, max_row=_MAX_ROWS)
            for number, row in enumerate(rows, start):
                shown = {place: text for place, cell in enumerate(row) if (text := _shown(cell))}
                yield Record(number, [_text(cell.value) for cell in row], shown=shown)


def workbook_sources(path: Path, max_bytes: int) -> list[Sheet]:
    """List the sheets, the visible ones first."""
    with _explained(), ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_size(unpacked, max_bytes, "The workbook, once unpacked,")
    with _opened(path) as book:
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        return [Sheet(path, sheet.title) for sheet in sheets]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged workbook makes openpyxl raise nearly anything
        raise TableError(
            "The file is an archive or a damaged workbook, and no table can be read from it. "
            "Unpack it, or save the table again as CSV or as Excel (.xlsx)."
        ) from error


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook  # slow to import, and most files are CSV

    # Its warnings are about styles and extensions that would be lost on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    # Given a path, openpyxl would judge the file by its extension.
    with (
        _explained(),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        yield book


def _shown(cell: Any) -> str:
    """A number with the zeros and words that its format adds, or a day shown as 2.10 or 1.2.3.

    Excel takes such text for a number or a date as it is typed, and goes on showing it as typed.
    """
    if not isinstance(cell.value, int | float | datetime):
        return ""
    pattern = re.sub(r'[_*].|[\\"]|\[.*?\]', "", cell.number_format.partition(";")[0]).strip()
    if isinstance(day := cell.value, datetime):
        parts = {"d": day.day, "m": day.month, "y": day.year % 100, "yyyy": day.year}
        codes = re.findall(r"yyyy|yy|dd?|mm?", pattern)
        if ".".join(codes) != pattern.rstrip("."):
            return ""
        return ".".join(str(parts.get(code, parts[code[0]])).zfill(len(code)) for code in codes)
    if not (found := _NUMBER_FORMAT.fullmatch(pattern)):
        return ""
    before, zeros, places, after = found.groups("")
    whole, _, fraction = _text(cell.value).partition(".")
    number = f"{whole.zfill(len(zeros))}.{fraction.ljust(len(places), '0')}".rstrip(".")
    return before + number + after


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    text = _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))
    return text.replace("\r\n", "\n").replace("\r", "\n")
