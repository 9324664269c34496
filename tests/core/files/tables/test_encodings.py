"""Encodings are found, given, or asked for."""

import pytest

from core.files.tables import TableError

RUSSIAN = "Приложение постоянно забывает моё имя и требует денег. Поддержка не отвечает неделю."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["céleri", "it’s €5 – “Größe”", "não, señor"])
def test_the_usual_encodings_need_no_option(texts, encoding, text):
    assert texts(f"id;text\n1;{text}\n".encode(encoding)) == [text]


def test_another_code_page_is_found_from_enough_text(texts):
    assert texts(f"text\n{RUSSIAN}\n".encode("cp1251")) == [RUSSIAN]


def test_an_encoding_that_cannot_be_told_is_asked_for(texts):
    content = "text\nZwrot pieniędzy, żałuję\n".encode("cp1250")
    with pytest.raises(TableError, match="--encoding"):
        texts(content)
    assert texts(content, encoding="windows-1250") == ["Zwrot pieniędzy, żałuję"]


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(read, name):
    with pytest.raises(TableError, match="not known"):
        read("text\na\n", encoding=name)


def test_one_bad_byte_in_utf8_costs_one_row(texts):
    assert texts("text\ncafé\n".encode() + b"bad \xff\nplain\n") == ["café", None, "plain"]


def test_a_row_of_many_bad_bytes_does_not_outvote_the_sound_rows(texts):
    content = "text\ncafé\nseñor\n".encode() + b"\xe9\xff \xfe\x81 \xf5\x90 \xfa\x8d\n"
    assert texts(content) == ["café", "señor", None]


def test_a_few_bad_bytes_in_plain_text_cost_one_row(texts):
    assert texts(b"text\nbad \xff\xfe\x81\nplain\n") == [None, "plain"]


def test_a_cut_off_utf16_file_costs_its_last_row(texts):
    assert texts("text\ncafé\nlast".encode("utf-16")[:-1]) == ["café", None]


def test_utf8_rows_in_a_windows_file_keep_their_accents(texts):
    assert texts("text\ndéjà été\n".encode("cp1252") + "café\n".encode()) == ["déjà été", "café"]


def test_a_byte_that_windows_1252_lacks_costs_one_row_of_such_a_file(texts):
    content = "text\nit’s\n“déjà vu”\n".encode("cp1252") + b"bad \x81\n"
    assert texts(content) == ["it’s", "“déjà vu”", None]


@pytest.mark.parametrize("text", ["naïve bot", "Brand™", "½ price", "città più", "È vero"])
def test_a_western_word_or_two_are_not_taken_for_another_code_page(texts, text):
    assert texts(f"text\n{text}\n".encode("cp1252")) == [text]


@pytest.mark.parametrize("text", ["I’m “sure”", "¡¡¡Ayuda!!!", "a—b", "IL A OUBLIÉ MON PRÉNOM"])
def test_western_punctuation_and_capitals_need_no_option(texts, text):
    assert texts(f"text\n{text}\n".encode("cp1252")) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("ZWROT PIENIĘDZY, ŻAŁUJĘ", "cp1250"),
        ("DĚKUJI", "cp1250"),
        ("Łóżko", "cp1250"),
        ("café", "mac_roman"),
        ("México", "mac_roman"),
        ("café", "cp850"),
        ("It’s", "mac_roman"),
        ("señor", "cp850"),
    ],
)
def test_capitals_or_a_lone_word_in_another_code_page_are_asked_about(read, text, encoding):
    try:
        [row] = read(f"text\n{text}\n".encode(encoding))
        problem = row.problem
    except TableError as error:
        problem = str(error)
    assert "--encoding" in problem
