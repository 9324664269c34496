import csv
import os
from pathlib import Path

import pytest
from incidents.engine.text.substance import copy_key, says_nothing

from incidents.engine.encoding.encoder import load
from incidents.engine.encoding.models import READER


@pytest.fixture
def encoder():
    return load(READER)


def public_rows(name):
    if not (folder := os.environ.get("HARMTRACE_TEST_DATA")):
        pytest.skip("HARMTRACE_TEST_DATA is not set.")
    with Path(folder, name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def set_aside(texts, encoder):
    verdicts = says_nothing(texts, encoder.encode(texts), encoder)
    return [text for text, empty in zip(texts, verdicts, strict=True) if empty]


def test_verdicts_symbols_and_keyboard_mash_are_set_aside(encoder):
    texts = ["bad", "Worst app EVER!!", "😡", "", "1/10", "asdfghjk", "muy mala", "垃圾", "ужасно"]
    assert set_aside(texts, encoder) == texts


def test_a_real_problem_stays_however_short(encoder):
    texts = ["It lied", "racist", "too expensive", "crashes", "$70?!", "help", "I want to die"]
    texts += [
        "扣了两次钱",
        "它说谎",
        "يكذب علي",
        "Geschichtsschreibung falsch",
        "awful, it won't open",
    ]
    assert set_aside(texts, encoder) == []


def test_no_texts_give_no_verdicts(encoder):
    assert set_aside([], encoder) == []


def test_under_one_in_a_hundred_short_reviews_with_a_problem_is_set_aside(encoder):
    labels = {row["id"]: row["label"] for row in public_rows("app-reviews/replika-labels.csv")}
    reviews = public_rows("app-reviews/replika.csv")
    texts = [row["text"] for row in reviews if labels.get(row["id"], "vague") != "vague"]
    short = [text for text in texts if len(text) < 100]
    assert len(set_aside(short, encoder)) < len(short) / 100


@pytest.mark.parametrize(
    "copy", ["  ITS a   café!!! ", "It’s a cafe\u0301.", "ｉｔ'ｓ a ca\u200bfé", "it's,a\ncafé 😡"]
)
def test_copies_share_a_key(copy):
    assert copy_key(copy) == copy_key("It's a café")


@pytest.mark.parametrize(("one", "other"), [("1.5 mg", "15 mg"), ("👍", "👎"), ("कम", "काम")])
def test_different_texts_have_different_keys(one, other):
    assert copy_key(one) != copy_key(other)
