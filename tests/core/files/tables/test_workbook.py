"""Excel workbooks."""

import io
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from core.files.tables import Column, TableError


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


@pytest.mark.parametrize(
    ("value", "pattern", "shown", "plain"),
    [
        (2.1, "0.00", "2.10", "2.1"),
        (2.1, "#,##0.00_);[Red](#,##0.00)", "2.10", "2.1"),
        (2.1, '"v"0.00', "v2.10", "2.1"),
        (2.1, "#.00", "2.10", "2.1"),
        (2.1, "_(* #,##0.00_);_(* (#,##0.00)", "2.10", "2.1"),
        (3, "0.0", "3.0", "3"),
        (2.15, "0.0", "2.15", "2.15"),
        (2.1, "General", "2.1", "2.1"),
        (7, "000", "007", "7"),
        (date(2026, 10, 2), "d\\.m", "2.10", "2026-10-02"),
        (date(2012, 1, 4), "d.m.yy", "4.1.12", "2012-01-04"),
    ],
)
def test_a_version_is_read_as_its_cell_shows_it(read, value, pattern, shown, plain):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["version", "count"])
    book.active.append([value, value])
    for cell in book.active[2]:
        cell.number_format = pattern
    book.save(file)
    [row] = read(
        file.getvalue(), [Column("version", required=True, is_label=True), Column("count")]
    )
    assert row.values == {"version": shown, "count": plain}
