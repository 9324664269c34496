"""Excel workbooks."""

import io
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from core.tables import TableError


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_the_sheet_with_the_columns_is_read_with_its_dates_and_ids(read):
    rows = [
        ["Complaints"],
        [],
        [None, "ID", "Occurred on", "Text"],
        [None, 12.0, date(2026, 4, 3), "one_x000D_\ntwo"],
        [None, 13, datetime.fromisoformat("2026-04-05 23:59"), "three", "a note beside the table"],
    ]
    table = read(workbook(About=[["text"], ["Read me"]], Reports=rows))
    assert (table.sheet, table.size) == ("Reports", 2)
    assert [(r.line, r.values["id"], r.dates["date"], r.values["text"]) for r in table] == [
        (4, "12", date(2026, 4, 3), "one\ntwo"),
        (5, "13", date(2026, 4, 5), "three"),
    ]


def test_the_limit_holds_for_the_unpacked_size(read):
    content = workbook(Reports=[["text"], *[[f"{n}{'a' * 30_000}"] for n in range(9)]])
    with pytest.raises(TableError, match=r"unpacked.*limit is 100,000 bytes"):
        read(content, max_bytes=100_000)


def test_a_damaged_workbook_is_refused(read):
    with pytest.raises(TableError, match="damaged"):
        read(workbook(Reports=[["text"]])[:-200])
