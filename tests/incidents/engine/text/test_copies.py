import pytest

from incidents.engine.text.copies import copy_key


@pytest.mark.parametrize(
    "copy", ["  ITS a   café!!! ", "It’s a cafe\u0301.", "ｉｔ'ｓ a ca\u200bfé", "it's,a\ncafé 😡"]
)
def test_copies_share_a_key(copy):
    assert copy_key(copy) == copy_key("It's a café")


@pytest.mark.parametrize(("one", "other"), [("1.5 mg", "15 mg"), ("👍", "👎"), ("कम", "काम")])
def test_different_texts_have_different_keys(one, other):
    assert copy_key(one) != copy_key(other)
