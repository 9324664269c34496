"""Headers, delimiters, quotes, and files that are refused."""

import csv
import gzip
import io
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.files.tables import Column, Row, TableError, delimited, open_table


def test_rows_have_every_column_asked_for_and_the_line_they_start_on(read):
    table = read('Title\r\n\r\nText,ID\r\n" one\r\ntwo ",7.0\r\n\r\ncafe\u0301\r\n')
    assert (table.size, table.found) == (2, {"id", "text"})
    assert list(table) == list(table)
    assert list(table) == [
        Row(4, {"id": "7", "date": "", "text": "one\ntwo"}, {"date": None}),
        Row(7, {"id": "", "date": "", "text": "café"}, {"date": None}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"a, b"\n2,c',
        "id;text\r1;a, b\r2;c\r",
        "sep=|\nid|text\n1|a, b\n2|c\n",
        'id, text\n1, "a, b"\n2, c\n',
        "Exported by Ada, today\n# id, date\n\n;ID_;'Text';\n;1;a, b;\n;;;\n;2;c;\n",
        'id,text\n1,"a, b",\n2,c,,\n',
        "id\ttext\n1\ta, b\n\ufeffID\tText\n2\tc\n",
        "text\na, b\nc\n",
        '"text"\n"a, b"\nc\n',
        "Review\n\ntext;stars\na, b;1\nc;2\n",
        "comment;text\nx;a, b\ny;c\n",
        "stars;comment\n1;a, b\n2;c\n",
        '```csv\nid,text\n1,"a, b"\n2,c\n```\n',
    ],
)
def test_an_untidy_file_gives_the_same_rows(texts, content):
    assert texts(content) == ["a, b", "c"]


def test_a_second_header_row_names_the_columns_under_a_merged_cell(read):
    columns = [Column("id", required=True), Column("Societal")]
    (row,) = read("id,Harms,,Link\n,Individual,Societal,\nA1,x,y,z\n", columns)
    assert row.values == {"id": "A1", "Societal": "y"}


def test_a_value_that_is_also_a_column_name_stays_a_value(texts):
    assert texts("text\nfirst\ntext\n") == ["first", "text"]
    assert texts("stars,comment\n1,text\n") == ["text"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('1,,"open\n2,,b\n3,,c\n', [None, "b", "c"]),
        ('1,,"open\n2,,b\n3,,"c, d"\n', [None, "b", "c, d"]),
        ('1,,"open\n2,,b\n3,,a screen of 5"\n', [None, "b", 'a screen of 5"']),
        ('1,,"open\n2,,"also\n3,,c', [None, None, "c"]),
        ('1,,"Great" they said\n2,,say "hi"\n', ['"Great" they said', 'say "hi"']),
        ('1,,"First\nthen, sadly, more"\n', ["First\nthen, sadly, more"]),
        ('1, "" , "a\nb, c" \n2,,b\n', ["a\nb, c", "b"]),
        ("1,,a, b\n2,,b\n", [None, "b"]),
        ("1,,a\0\n2,,b\n", [None, "b"]),
    ],
)
def test_a_bad_row_costs_no_other_row(texts, rows, expected):
    assert texts("id,date,text\n" + rows) == expected


def test_an_unquoted_comma_is_noticed_when_it_pushes_out_an_empty_cell(read):
    (row,) = read("id,text,summary\n1,hello, world,\n")
    assert "4 cells and the header has 3" in row.problem


def test_an_unquoted_comma_is_noticed_under_a_header_with_a_trailing_delimiter(texts):
    assert texts("text,\nhello, world\nno\xa0break,\n") == [None, "no break"]


def test_a_cell_of_megabytes_is_read(texts):
    big = "word, " * 1_000_000 + "end"
    assert texts(f'id,text\n1,"{big}"\n2,b\n') == [big, "b"]


def test_a_row_over_the_limit_is_a_problem_of_its_own(texts):
    assert texts(f"id,text\n1,{'x' * (delimited.MAX_ROW + 9)}\n2,b\n") == [None, "b"]


@pytest.mark.parametrize(("words", "rows"), [(400, 4000), (100_000, 100)])
def test_memory_does_not_grow_with_the_file(read, words, rows):
    content = b"id,text\n" + (b'1,"' + b"word " * words + b'"\n') * rows
    tracemalloc.start()
    try:
        assert sum(1 for _ in read(content)) == rows
        assert tracemalloc.get_traced_memory()[1] < len(content) / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\ufeff \n\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(b"text\na\n", mtime=0), "gzip"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls\)"),
        ("Title\nkey;body\n1;a\n", "column 'text'.*line 2 are 'key', 'body'"),
        ("id,kind,body\n1,review,a\n", "'id', 'kind', 'body'"),
        ("text,Text\na,b\n", r"'text' \(column 1\) and 'Text' \(column 2\)"),
        ("review,comment\na,b\n", "Both 'review'"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_a_file_over_the_limit_is_refused_with_the_limit(read):
    with pytest.raises(TableError, match="limit is 1 MB"):
        read("text\n" * 300_000, max_bytes=10**6)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, message in {"gone": "does not exist", ".": "a folder", "pipe": "a pipe"}.items():
        with pytest.raises(TableError, match=message):
            open_table(tmp_path / name, [Column("text")], max_bytes=100)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    rows=st.lists(st.tuples(st.dates(), st.text("ab \"',;\t\né€Ж你😀", max_size=12)), max_size=5),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from(["", "Complaints, all of them\n\n"]),
)
def test_whatever_is_saved_is_read_back(read, rows, delimiter, ending, encoding, quoting, above):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    writer.writerows([("Date", "TEXT"), *rows])
    table = read((above + file.getvalue()).replace("\n", ending).encode(encoding))
    assert [(row.dates["date"], row.values["text"], row.problem) for row in table] == [
        (day, text.strip(), "") for day, text in rows
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from([*b'",;\n\r\0 a12/\xe9\xff'])).map(bytes))
def test_any_bytes_give_storable_rows_or_a_refusal(read, body):
    try:
        table = read(b"id,date,text\n" + body)
    except TableError:
        return
    rows = list(table)
    assert len(rows) == table.size
    assert not any(b"\0" in "".join([row.problem, *row.values.values()]).encode() for row in rows)
