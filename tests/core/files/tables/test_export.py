"""Exports open safely in a spreadsheet."""

from datetime import date
from itertools import count

import pytest

from core.files.tables import csv_lines


def test_accents_stay_intact_and_a_formula_stays_text():
    saved = "".join(csv_lines(["a", "b"], [["céleri", "=1+1"]])).encode()
    assert saved == b"\xef\xbb\xbfa,b\r\nc\xc3\xa9leri,'=1+1\r\n"


@pytest.mark.parametrize("text", ["+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_every_start_of_a_formula_is_escaped(text):
    assert list(csv_lines(["a"], [[text]]))[1] == f"'{text}\r\n"


def test_numbers_dates_and_gaps_are_written_plainly():
    assert list(csv_lines("abc", [[-1.5, date(2026, 4, 3), None]]))[1] == "-1.5,2026-04-03,\r\n"


def test_a_raw_export_changes_nothing():
    assert "".join(csv_lines(["a"], [["=1+1"]], raw=True)) == "a\r\n=1+1\r\n"


def test_rows_are_taken_only_as_they_are_written():
    lines = csv_lines(["n"], ([n] for n in count()))
    assert [next(lines), next(lines)] == ["\ufeffn\r\n", "0\r\n"]
