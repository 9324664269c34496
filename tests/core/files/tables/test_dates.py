"""Dates are read as written, and never guessed."""

from datetime import date

import pytest

from core.files.tables import TableError


def column(*values):
    return "date\ttext\n" + "".join(f"{value}\ta\n" for value in values)


@pytest.mark.parametrize(
    "value",
    [
        "2023-07-22",
        "2023/7/22",
        "2023-07-22T23:59:01.5-11:00",
        "2023-07-22 00:10:00 UTC",
        "22/07/2023",
        "7/22/23",
        "7/22/2023 8:46 PM",
        "22.07.2023",
        "2023年7月22日",
        "July 22, 2023",
        "22-Jul-23",
        "Saturday, 22nd of July 2023",
        "Sat, 22 Jul 2023 20:46:38 +0200",
        "Sat Jul 22 20:46:38 GMT+0200 2023",
        "20230722",
        "20230722T204638Z",
        "45129",
        "45129.87",
    ],
)
def test_the_usual_spellings_give_the_day_as_written(read, value):
    (row,) = read(column(value))
    assert (row.dates["date"], row.problem) == (date(2023, 7, 22), "")


@pytest.mark.parametrize("value", ["", "N/A", "-", "null", "#N/A", "0000-00-00"])
def test_a_placeholder_is_no_date(read, value):
    (row,) = read(column(value))
    assert (row.dates["date"], row.problem) == (None, "")


@pytest.mark.parametrize("value", ["2023", "May", "May 2023", "2023-05", "5 May", "31/02/2023"])
def test_a_partial_or_impossible_date_is_a_problem(read, value):
    (row,) = read(column(value))
    assert row.dates["date"] is None
    assert repr(value) in row.problem


@pytest.mark.parametrize(("last", "month"), [("22/07/2026", 4), ("07/22/2026", 3)])
def test_one_date_anywhere_settles_the_order_of_the_column(read, last, month):
    first, *_ = read(column(*["03/04/2026"] * 500, last))
    assert first.dates["date"].month == month


@pytest.mark.parametrize(
    "values", [["03/04/2026"], ["03/04/2026", "22/07/2026", "07/22/2026"], ["23-07-22"]]
)
def test_ambiguous_dates_are_refused_with_line_value_and_option(read, values):
    with pytest.raises(TableError, match=rf"'{values[0]}' on line 2.*--date-order dmy\|mdy"):
        read(column(*values))


def test_a_given_order_is_obeyed_and_a_date_against_it_is_a_problem(read):
    first, second, iso = read(column("03/04/2026", "22/07/2026", "2026-01-02"), date_order="mdy")
    assert (first.dates["date"], iso.dates["date"]) == (date(2026, 3, 4), date(2026, 1, 2))
    assert "order mdy" in second.problem
