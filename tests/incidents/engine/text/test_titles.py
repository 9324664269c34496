import pytest

from incidents.engine.encoding import reader
from incidents.engine.text.titles import LENGTH, Source, title


def titled(*sentences, theme="", is_quote=False):
    centre = reader.load().encode(sentences).mean(axis=0)
    return title([Source(s, is_quote) for s in sentences], theme, [], centre, reader.load())


def test_a_sentence_is_cut_to_the_part_that_states_the_problem():
    said = "I love the colours, but it forgets everything that I tell it."
    assert titled(said, theme="forgets") == "It forgets everything that I tell it"


def test_a_line_about_something_else_is_passed_over():
    said = ("I was charged twice for one month.", "It has no memory of our earlier chats.")
    assert titled(*said, theme="forgets") == "It has no memory of our earlier chats"


def test_another_sentence_is_tried_before_the_themes_title():
    text = "Hello there. It forgets everything that I tell it."
    centre, source = reader.load().encode([text])[0], Source("Hello there.", text=text)
    assert title([source], "forgets", [], centre, reader.load()).startswith("It forgets every")


def test_the_themes_title_stands_in_for_a_side_remark():
    assert titled("Have a nice day, everyone!", theme="wrong_charge") == "Wrong charge"


@pytest.mark.parametrize(
    ("theme", "lead"), [("insults", "Rude or insulting"), ("other", "In a conversation")]
)
def test_a_conversation_is_quoted_after_its_theme(theme, lead):
    assert titled("You are a fool.", theme=theme, is_quote=True) == f"{lead}: “You are a fool.”"


def test_chinese_gets_a_title():
    assert "退款" in titled("申请退款被拒绝了。", "一直不给退款")


@pytest.mark.parametrize("is_quote", [False, True])
@pytest.mark.parametrize("text", ["😡", "...", "and", "x" * 500, "it broke down again " * 200])
def test_any_text_gets_a_short_title(text, is_quote):
    assert 0 < len(titled(text, is_quote=is_quote)) <= LENGTH
