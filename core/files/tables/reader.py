"""Open a file as a table: check it, detect its encoding and header, then stream its rows."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path

from .dates import ORDERS, OrderEvidence, read_date
from .decoding import SAMPLE, UNDECODED, settle_encoding
from .delimited import delimited_sources
from .header import Header, find_header
from .shapes import Column, Preview, Record, Row, Source, TableError, check_size, quoted
from .workbook import workbook_sources

_PREVIEWED = 5  # rows
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ID_NAME = re.compile(r"(.*[ _])?id", re.IGNORECASE)
_DAY_MEANT = re.compile(r"^\d+([-/.])\d\d?\1\d+")
_WHOLE_NUMBER = re.compile(r"\d+\.0")


class Table:
    """The rows of a file. Each iteration reads the file again, so it must stay in place."""

    def __init__(self, header: Header, columns: Sequence[Column], date_order: str | None) -> None:
        self._header = header
        self._columns = columns
        self._ids = [column.name for column in columns if _ID_NAME.fullmatch(column.name)]
        self._rough = {column.name for column in columns if column.is_rough}
        self._labels = {column.name for column in columns if column.is_label}
        self.found: set[str] = set(header.places)
        self.names: list[str] = list(map(storable, header.names))
        self.sheet: str = header.source.sheet
        self.size: int = 0
        evidence = {column.name: OrderEvidence() for column in columns if column.is_date}
        for record in header.records():
            self.size += 1
            if not record.problem:
                for name, seen in evidence.items():
                    seen.add(record.line, self._cell(record, name))
        self._orders = {name: date_order or seen.settle() for name, seen in evidence.items()}

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, self._header.records())

    def as_written(self, lines: Container[object]) -> Iterator[tuple[int, list[str]]]:
        """All the cells of the rows that start on these lines."""
        for record in self._header.records():
            if record.line in lines:
                yield record.line, list(map(storable, record.cells))

    def _cell(self, record: Record, name: str) -> str:
        place = self._header.places.get(name, len(record.cells))
        cell = record.cells[place] if place < len(record.cells) else ""
        if name in self._labels:
            cell = record.shown.get(place, cell)
        return unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))

    def _row(self, record: Record) -> Row:
        problem = record.problem
        values = {column.name: self._cell(record, column.name) for column in self._columns}
        for name, value in values.items():
            if _UNSTORABLE.search(value):
                problem = problem or f"Column {name!r} holds {_damage(value)}"
                values[name] = storable(value)
        for name in self._ids:
            # pandas writes 12 as 12.0 once a column has a gap; it is still the same record.
            if _WHOLE_NUMBER.fullmatch(values[name]):
                values[name] = values[name].removesuffix(".0")
        dates: dict[str, date | None] = dict.fromkeys(self._orders)
        for name, order in self._orders.items():
            try:
                dates[name] = read_date(values[name], order)
            except ValueError as error:
                if name not in self._rough or _DAY_MEANT.search(values[name]):
                    problem = problem or f"In column {name!r}, {error}"
        return Row(record.line, values, dates, problem)


def open_table(
    path: Path,
    columns: Sequence[Column],
    *,
    max_bytes: int,
    date_order: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    places: Mapping[str, int] | None = None,
) -> Table:
    """Check a whole CSV or Excel file, and raise `TableError` if it cannot be read.

    `places` says where each column is among the names of `preview_table`, counting from 0.
    """
    if date_order and date_order not in ORDERS:
        raise TableError(f"The order {quoted(date_order)} is not known. Use --date-order dmy|mdy.")
    with readable(path):
        sources = _on_sheet(_sources(path, max_bytes, encoding), sheet)
        header = find_header(sources, columns, is_strict=places is None)
        if places is not None:
            for column in columns:
                if column.required and column.name not in places:
                    raise TableError(f"Say which column holds {column.name!r}.")
            header = replace(header, places=dict(places))
        return Table(header, columns, date_order)


def preview_table(
    path: Path,
    columns: Sequence[Column],
    *,
    max_bytes: int,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Preview:
    """Show the start of a table, even one that lacks a required column."""
    with readable(path):
        sources = _sources(path, max_bytes, encoding)
        header = find_header(_on_sheet(sources, sheet), columns, is_strict=False)
        rows = [list(map(storable, r.cells)) for r in islice(header.records(), _PREVIEWED)]
    names, sheets = list(map(storable, header.names)), [s.sheet for s in sources if s.sheet]
    return Preview(names, rows, header.places, header.source.sheet, sheets)


def storable(text: str) -> str:
    """Make text safe to store or show, by replacing NULs and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def _on_sheet(sources: Sequence[Source], sheet: str | None) -> Sequence[Source]:
    if not (sheet and sources and sources[0].sheet):
        return sources
    if named := [s for s in sources if s.sheet.strip().casefold() == sheet.strip().casefold()]:
        return named
    raise TableError(
        f"The workbook has no sheet {quoted(sheet)}. "
        f"Give --sheet one of {', '.join(quoted(source.sheet) for source in sources)}.",
        option="sheet",
    )


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Explain a file that the system will not give."""
    try:
        yield
    except FileNotFoundError:
        raise TableError(f"The file {path} does not exist. Check its path.") from None
    except OSError as error:
        raise TableError(
            f"The file {path} cannot be read: {error.strerror}. Check its path and permissions."
        ) from error


def _sources(path: Path, max_bytes: int, encoding: str | None) -> Sequence[Source]:
    size = path.stat().st_size
    if path.is_dir():
        raise TableError(f"{path} is a folder. Name the CSV or Excel file in it.")
    if not path.is_file():
        raise TableError(f"{path} is a pipe or a device. Save the table to a file, and name that.")
    check_size(size, max_bytes, "The file")
    with path.open("rb") as file:
        head = file.read(SAMPLE)
    if head.startswith(b"PK\x03\x04"):
        return workbook_sources(path, max_bytes)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(
            "The file is an old Excel workbook (.xls), or has a password. "
            "Save it as CSV, or as .xlsx with no password."
        )
    if head.startswith(b"\x1f\x8b"):
        raise TableError("The file is binary: it is compressed with gzip. Unpack it first.")
    return delimited_sources(path, settle_encoding(path, head, encoding))


def _damage(value: str) -> str:
    if UNDECODED.search(value):
        return "bytes that cannot be decoded. Retype them, or name the encoding with --encoding."
    return "a NUL character. Remove it."
