"""Stream CSV that a spreadsheet opens with its accents intact and runs nothing from."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from numbers import Number

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, raw: bool = False
) -> Iterator[str]:
    """Give the header and then each row as CSV. `raw` leaves out the BOM and the escaping."""
    writer = csv.writer(_Echo())
    # Without the BOM, Excel reads UTF-8 in the system's code page.
    yield ("" if raw else "\ufeff") + writer.writerow(_cell(name, raw) for name in header)
    for row in rows:
        yield writer.writerow(_cell(value, raw) for value in row)


def _cell(value: object, raw: bool) -> str:
    if value is None:
        return ""
    text = value.isoformat() if isinstance(value, date) else str(value)
    return text if raw or isinstance(value, Number) or not _FORMULA.match(text) else f"'{text}"
