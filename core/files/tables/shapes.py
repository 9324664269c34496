"""The values that the reader takes, gives and raises."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Protocol


class TableError(Exception):
    """The whole file cannot be read. The message names the cause and the fix."""

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option  # the argument of `open_table` that would settle it


@dataclass(frozen=True)
class Column:
    """A column to look for, by its name or else by an alias."""

    name: str
    aliases: tuple[str, ...] = ()
    required: bool = False
    is_date: bool = False
    is_rough: bool = False  # its dates may be years, months or ranges, which give no day
    is_label: bool = False  # such as a version: a number is read as its cell shows it, 2.10 as 2.10
    like: str = ""  # failing those: a regular expression, sought in names without spaces or case


@dataclass(frozen=True)
class Row:
    """The columns asked for, of the row that starts on `line`. A good row has no `problem`."""

    line: int
    values: dict[str, str]
    dates: dict[str, date | None]
    problem: str = ""


@dataclass(frozen=True)
class Preview:
    """A table's own names and first rows, and where the columns asked for seem to be."""

    names: list[str]
    rows: list[list[str]]
    places: dict[str, int]
    sheet: str
    sheets: list[str]


class Record(NamedTuple):
    """All the cells of one row, as the file has them."""

    line: int
    cells: list[str]
    problem: str = ""
    shown: Mapping[int, str] = {}  # by place: how a workbook shows the numbers that it formats


class Source(Protocol):
    """One way to read a file: a sheet of a workbook, or text cut at one delimiter."""

    @property
    def sheet(self) -> str: ...

    def records(self, start: int = 1, width: int = 0) -> Iterator[Record]:
        """Stream the records from line `start`; `width` is the header's, once it is known."""


def quoted(value: str) -> str:
    """Show a value in a message: short, and with nothing in it that a terminal would obey."""
    return repr(value if len(value) <= 60 else value[:60] + "…")


def check_size(size: int, max_bytes: int, subject: str) -> None:
    """Refuse what is over the limit."""
    if size > max_bytes:
        unit = next((unit for unit in (10**6, 2**20) if max_bytes % unit == 0), 0)
        limit = f"{max_bytes // unit:,} MB" if unit else f"{max_bytes:,} bytes"
        raise TableError(
            f"{subject} is too large: {size:,} bytes, and the limit is {limit}. "
            "Split it into smaller files."
        )
